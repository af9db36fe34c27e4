/* The numbers that fill operands, on the host and on a device. */
#ifndef DIAGTRACE_BENCH_BASE_RANDOM_H
#define DIAGTRACE_BENCH_BASE_RANDOM_H

#include <stdint.h>

/* Knuth's 64-bit linear congruential generator. */
static inline double next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (double)(*state >> 11) * 0x1p-52 - 1;
}

/* The same, for emitted C. */
#define NEXT_RANDOM_SOURCE \
	"// Uniform in [-1, 1).\n" \
	"static double next_random(void)\n" \
	"{\n" \
	"\tstatic uint64_t state = SEED;\n" \
	"\tstate = state * 6364136223846793005U + 1442695040888963407U;\n" \
	"\treturn (double)(state >> 11) * 0x1p-52 - 1;\n" \
	"}\n"

#endif
