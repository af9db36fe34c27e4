/* An enumeration's values as names, and back. A set of bits is written A|B, and the bits that have
 * no name follow as one number. */
#ifndef DIAGTRACE_COMMON_CALL_ENUMERATORS_H
#define DIAGTRACE_COMMON_CALL_ENUMERATORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span;

struct enumerator {
	int64_t value;
	const char *name;
};

struct enumeration {
	const struct enumerator *members;
	size_t count;
};

/* NULL if the number has no name. */
const char *enumerator_text(const struct enumeration *enumeration, bool is_bit_set, int64_t number);

/* Names may be in any case. */
bool enumerator_parse(const struct enumeration *enumeration, bool is_bit_set, struct span text,
		      int64_t *number);

#endif
