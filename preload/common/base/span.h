/* A piece of a longer text, and the numbers that it may spell. */
#ifndef DIAGTRACE_COMMON_BASE_SPAN_H
#define DIAGTRACE_COMMON_BASE_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
	const char *start;
	size_t length;
};

static inline struct span span_of(const char *text)
{
	return (struct span){text, strlen(text)};
}

/* Unlike toupper, this does not depend on the locale. */
static inline char upper_case(char letter)
{
	return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

bool span_is(struct span span, const char *text);

/* Most names differ at once, and a call to strncasecmp costs more than finding that. */
static inline bool span_is_in_any_case(struct span span, const char *text)
{
	size_t i = 0;
	while (i < span.length && text[i] && upper_case(span.start[i]) == upper_case(text[i]))
		i++;
	return i == span.length && !text[i];
}

/* The whole span must be the number. An address is hexadecimal, with or without 0x. */
bool span_to_integer(struct span span, int64_t *integer);
bool span_to_unsigned(struct span span, uint64_t *integer);
bool span_to_real(struct span span, double *real);
bool span_to_address(struct span span, int64_t *address);

#endif
