/* CUPTI's own account of a program's kernels, taken with no help from the tracer. */
#ifndef DIAGTRACE_TEST_KERNEL_COUNT_H
#define DIAGTRACE_TEST_KERNEL_COUNT_H

#include <stdio.h>
#include <stdlib.h>

/* Every CUDA library's success is 0. */
#define SUCCEED(call) require_success((int)(call), #call)

static inline void require_success(int status, const char *call)
{
	if (status != 0) {
		fprintf(stderr, "status %d from %s\n", status, call);
		exit(1);
	}
}

#ifdef __cplusplus
extern "C" {
#endif

/* Both do nothing unless $KERNEL_LIST names a file, which gets each kernel's nanoseconds and name.
 * The second completes it, and needs the device to be idle. */
void start_counting(void);
void write_count(void);

#ifdef __cplusplus
}
#endif

#endif
