/* The numbers that fill operands, on the host and on a device. */
#ifndef DIAGTRACE_BENCH_RANDOM_H
#define DIAGTRACE_BENCH_RANDOM_H

#include <stdint.h>

/* Knuth's 64-bit linear congruential generator. Emitted C has the same. */
static inline double next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (double)(*state >> 11) * 0x1p-52 - 1;
}

#endif
