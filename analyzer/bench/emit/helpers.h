/* The functions that an emitted main may call. Their text is in ../snippets. */
#ifndef DIAGTRACE_BENCH_EMIT_HELPERS_H
#define DIAGTRACE_BENCH_EMIT_HELPERS_H

#include <stdio.h>

/* In the order of printing, so a helper must follow those that it calls. */
enum helper {
	HELPER_CHECK,
	HELPER_ON_HOST,
	HELPER_ON_DEVICE,
	HELPER_TO_DEVICE,
	HELPER_LIST_OF,
	HELPER_COPY_WITHIN,
	HELPER_FIRST_FAILURE,
	HELPER_ALLOCATE,
	HELPER_NEXT_RANDOM,
	HELPER_NARROW_TOWARDS_ZERO,
	HELPER_NARROW_TO_NEAREST,
	HELPER_CHECKSUM,
	HELPER_READ_ARRAY,
	HELPER_SELECT_NONE,
	HELPER_SECONDS,
	HELPER_COUNT,
};

/* Defines the helpers that have a bit in `used`, and those that they call. It defines no others,
 * since an unused function would fail the program's build under -Werror. */
void print_helpers(FILE *out, unsigned used);

#endif
