/* The same numbers on every run and with every C library (SplitMix64). */
#ifndef DIAGTRACE_TEST_SEEDED_H
#define DIAGTRACE_TEST_SEEDED_H

#include <criterion/criterion.h>
#include <stdint.h>

static inline uint64_t random_word(uint64_t *seed)
{
	uint64_t word = *seed += 0x9e3779b97f4a7c15U;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
	word = (word ^ word >> 27) * 0x94d049bb133111ebU;
	return word ^ word >> 31;
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_word(seed) % limit;
}

/* Criterion reports even an assertion that holds, which is too slow for a long loop. */
#define CHECK(condition, ...) \
	do { \
		if (!(condition)) \
			cr_assert_fail(__VA_ARGS__); \
	} while (0)

#endif
