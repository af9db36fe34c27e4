/* The functions that an emitted main may call. */
#ifndef DIAGTRACE_BENCH_EMIT_HELPERS_H
#define DIAGTRACE_BENCH_EMIT_HELPERS_H

#include <stdio.h>

enum helper {
	HELPER_ALLOCATE,
	HELPER_RANDOM,
	HELPER_NARROW,
	HELPER_CHECKSUM,
	HELPER_READ,
	HELPER_SELECT,
	HELPER_SECONDS,
	HELPER_COUNT,
};

void print_helpers(FILE *out, unsigned helpers);

#endif
