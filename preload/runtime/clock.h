/* Time in ticks: the processor's counter where it runs at one rate, or else nanoseconds. */
#ifndef DIAGTRACE_RUNTIME_CLOCK_H
#define DIAGTRACE_RUNTIME_CLOCK_H

#include "arch/machine.h"

#include <stdbool.h>
#include <stdint.h>

extern bool clock_uses_counter __attribute__((visibility("hidden")));

/* Notes the start of this process, or of a span, which counts as a new program. */
void clock_start(void);
void clock_start_span(void);

/* Chooses between the two, and must run before the first tick is read. It is left until a library
 * is hooked, because cpuid is slow in a virtual machine. */
void clock_choose(void);

uint64_t clock_monotonic_ns(void);
uint64_t clock_unix_ns(void);
uint64_t clock_start_unix_ns(void);
uint64_t clock_start_ticks(void);

/* Unlike the start of this process, it stays the same in the child of a fork. */
uint64_t clock_program_start_unix_ns(void);

/* The clock's rate in 32.32 fixed point, measured from the start of the process to now. */
uint64_t clock_measure_ns_per_tick(void);

/* By the rate that the first call measured. */
uint64_t clock_ticks_in_us(uint64_t us);

static inline uint64_t clock_ticks(void)
{
	return __builtin_expect(clock_uses_counter, 1) ? machine_counter() : clock_monotonic_ns();
}

#endif
