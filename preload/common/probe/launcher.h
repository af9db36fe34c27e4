/* What a parallel launcher has told this process. */
#ifndef DIAGTRACE_COMMON_PROBE_LAUNCHER_H
#define DIAGTRACE_COMMON_PROBE_LAUNCHER_H

#include <stdint.h>

struct launched {
	int32_t rank; /* TRACE_NO_RANK, with a size of 0, if no launcher started it */
	int32_t size; /* may be 1 */
	uint64_t job; /* shared by the job's ranks on every host, or 0 if nothing tells */
	/* Shared by the job's ranks on this host and by no other job's, or 0. It tells apart two
	 * jobs whose launcher gave them the same id. */
	uint64_t agent;
};

/* Looks at the environment once, at the first call. It does not allocate. */
const struct launched *launched_as(void);

#endif
