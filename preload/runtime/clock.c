#include "runtime/clock.h"

#include <sys/param.h>
#include <time.h>

#define READING_ATTEMPTS 3

struct reading {
	uint64_t counter;
	uint64_t ns;
};

bool clock_uses_counter;
static struct reading start;
static uint64_t start_unix_ns;
static uint64_t program_start_unix_ns;

static uint64_t read_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic_ns(void)
{
	return read_ns(CLOCK_MONOTONIC);
}

uint64_t clock_unix_ns(void)
{
	return read_ns(CLOCK_REALTIME);
}

/* Reads both clocks a few times and keeps the closest pair. An interrupt between the two readings
 * would skew every time in a short run. */
static struct reading read_both(void)
{
	struct reading best = {0, 0};
	uint64_t narrowest = UINT64_MAX;
	for (int i = 0; i < READING_ATTEMPTS; i++) {
		uint64_t before = machine_counter();
		uint64_t ns = clock_monotonic_ns();
		uint64_t width = machine_counter() - before;
		if (width <= narrowest) {
			narrowest = width;
			best = (struct reading){before + width / 2, ns};
		}
	}
	return best;
}

void clock_start(void)
{
	start = read_both();
	start_unix_ns = clock_unix_ns();
	program_start_unix_ns = program_start_unix_ns ? program_start_unix_ns : start_unix_ns;
}

void clock_start_span(void)
{
	program_start_unix_ns = 0;
	clock_start();
}

void clock_choose(void)
{
	clock_uses_counter = machine_counter_is_steady();
}

uint64_t clock_start_unix_ns(void)
{
	return start_unix_ns;
}

uint64_t clock_program_start_unix_ns(void)
{
	return program_start_unix_ns;
}

uint64_t clock_start_ticks(void)
{
	return clock_uses_counter ? start.counter : start.ns;
}

/* Integer arithmetic throughout: the program owns the floating-point flags. */
uint64_t clock_measure_ns_per_tick(void)
{
	struct reading now = read_both();
	if (!clock_uses_counter || now.counter <= start.counter)
		return (uint64_t)1 << 32;
	return (uint64_t)(((unsigned __int128)(now.ns - start.ns) << 32) /
			  (now.counter - start.counter));
}

uint64_t clock_ticks_in_us(uint64_t us)
{
	static uint64_t known;

	uint64_t in_a_ms = __atomic_load_n(&known, __ATOMIC_RELAXED);
	if (in_a_ms == 0) {
		in_a_ms = ((uint64_t)1000000 << 32) / MAX(clock_measure_ns_per_tick(), 1);
		__atomic_store_n(&known, in_a_ms, __ATOMIC_RELAXED);
	}
	return us * in_a_ms / 1000;
}
