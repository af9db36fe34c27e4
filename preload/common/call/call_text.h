/* Values, times and calls as text. */
#ifndef DIAGTRACE_COMMON_CALL_CALL_TEXT_H
#define DIAGTRACE_COMMON_CALL_CALL_TEXT_H

#include "common/call/call.h"

#include <stdio.h>

/* Returned by value, so that several can be arguments of one printf. */
struct short_text {
	char text[64];
};

/* The fewest digits that read back as the same number. */
struct short_text real_text(double real, bool single_precision);

/* Three digits and a unit: 11.2ms. */
struct short_text duration_text(uint64_t ns);

/* Not escaped. A complex number is RE,IM and an unknown value is a question mark. */
const char *value_text(const struct value *value, struct short_text *buffer);

/* m=3 n=4, with a star for each word in `varying`. */
void print_shape_arguments(FILE *out, const struct routine *routine, const uint64_t *inputs,
			   uint64_t varying);

/* Every input, and after an arrow every output if the call returned. */
void print_call_arguments(FILE *out, const struct call *call);

#endif
