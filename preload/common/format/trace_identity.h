/* Which run a trace belongs to. */
#ifndef DIAGTRACE_COMMON_FORMAT_TRACE_IDENTITY_H
#define DIAGTRACE_COMMON_FORMAT_TRACE_IDENTITY_H

#include "common/format/trace_format.h"

#include <stdbool.h>
#include <string.h>

/* These bits are set in a job id that a later job may be given too. Two traces with such an id,
 * the same rank and different runs are from different jobs. */
#define TRACE_JOB_MAY_REPEAT 0xffffff0000000000U

static inline bool trace_job_may_repeat(uint64_t job)
{
	return (job & TRACE_JOB_MAY_REPEAT) == TRACE_JOB_MAY_REPEAT;
}

static inline bool trace_is_of_run(const struct trace_header *trace, const char *run, uint64_t job)
{
	return strncmp(trace->run, run, sizeof trace->run) == 0 || (job != 0 && trace->job == job);
}

#endif
