#ifndef DIAGTRACE_TEST_SPIN_H
#define DIAGTRACE_TEST_SPIN_H

#include <time.h>

static inline __attribute__((always_inline)) long thread_cpu_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* Uses this much CPU time in the calling function, however busy the machine is. */
static inline __attribute__((always_inline)) void spin(long ms)
{
	for (long end = thread_cpu_ms() + ms; thread_cpu_ms() < end;)
		for (volatile int i = 0; i < 100000; i = i + 1)
			;
}

void spin_in_library(long ms);

#endif
