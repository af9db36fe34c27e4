#ifndef DIAGTRACE_BASE_CORES_H
#define DIAGTRACE_BASE_CORES_H

#include <sched.h>
#include <stddef.h>

#define MOST_CORES 8192

/* How many cores this process may run on. */
static inline size_t usable_core_count(void)
{
	cpu_set_t usable[MOST_CORES / CPU_SETSIZE];
	if (sched_getaffinity(0, sizeof usable, usable) != 0)
		return 1;
	return (size_t)CPU_COUNT_S(sizeof usable, usable);
}

#endif
