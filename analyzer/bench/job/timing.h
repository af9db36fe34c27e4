/* The timing loop, which calls on the host and on a GPU share. */
#ifndef DIAGTRACE_BENCH_JOB_TIMING_H
#define DIAGTRACE_BENCH_JOB_TIMING_H

#include "bench/job/job.h"
#include "bench/job/outcome.h"

/* The monotonic clock. */
uint64_t now_ns(void);

/* Makes one call, and gives JOB_RAN if it succeeded. */
typedef enum job_state timed_call(void *context, uint64_t *ns, struct problem *problem);

/* Makes the warm-up calls and the timed ones, and sums up their times. */
enum job_state job_repeat(timed_call *time_call, void *context, const struct job_options *options,
			  struct outcome *outcome);

#endif
