#include "common/base/span.h"

#include <stdlib.h>

#define LONGEST_NUMBER 63
#define MOST_EXACT_DIGITS 15 /* a double holds any integer of this many */

bool span_is(struct span span, const char *text)
{
	size_t i = 0;
	while (i < span.length && text[i] && span.start[i] == text[i])
		i++;
	return i == span.length && !text[i];
}

/* strtoull needs a terminated string, and is slow enough to dominate the reading of a log. */
bool span_to_unsigned(struct span span, uint64_t *integer)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < span.length; i++) {
		int digit = span.start[i] - '0';
		if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	*integer = sum;
	return span.length > 0;
}

bool span_to_integer(struct span span, int64_t *integer)
{
	bool negative = span.length > 0 && span.start[0] == '-';
	uint64_t size;
	if (!span_to_unsigned((struct span){span.start + negative, span.length - negative},
			      &size) ||
	    size > (uint64_t)INT64_MAX + negative)
		return false;
	*integer = (int64_t)(negative ? -size : size);
	return true;
}

static bool copy_number(struct span span, char copy[LONGEST_NUMBER + 1])
{
	if (span.length == 0 || span.length > LONGEST_NUMBER || span.start[0] == ' ')
		return false;
	*(char *)mempcpy(copy, span.start, span.length) = '\0';
	return true;
}

/* Reads a short number such as 41.20 without strtod, which is slow. The digits and the power of ten
 * are both exact, so their quotient is rounded just as strtod rounds. */
static bool read_short_decimal(struct span span, double *real)
{
	const char *point = memchr(span.start, '.', span.length);
	if (!point || span.length > MOST_EXACT_DIGITS + 1)
		return false;
	struct span before = {span.start, point - span.start};
	struct span after = {point + 1, span.length - before.length - 1};
	uint64_t whole;
	uint64_t fraction;
	if (!span_to_unsigned(before, &whole) || !span_to_unsigned(after, &fraction))
		return false;
	uint64_t scale = 1;
	for (size_t i = 0; i < after.length; i++)
		scale *= 10;
	*real = (double)(whole * scale + fraction) / (double)scale;
	return true;
}

/* strtod would take an address for a number in hexadecimal. */
bool span_to_real(struct span span, double *real)
{
	int64_t integer;
	if (span_to_integer(span, &integer) && (integer != 0 || span.length == 1)) {
		*real = (double)integer;
		return true;
	}
	if (span.length > 0 && read_short_decimal(span, real))
		return true;
	char copy[LONGEST_NUMBER + 1];
	if (!copy_number(span, copy) || strpbrk(copy, "xX"))
		return false;
	char *end;
	*real = strtod(copy, &end);
	return *end == '\0';
}

bool span_to_address(struct span span, int64_t *address)
{
	char copy[LONGEST_NUMBER + 1];
	char *end;
	if (!copy_number(span, copy))
		return false;
	*address = (int64_t)strtoull(copy, &end, 16);
	return *end == '\0';
}
