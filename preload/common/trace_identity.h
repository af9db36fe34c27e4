/* Which run a trace belongs to. */
#ifndef DIAGTRACE_TRACE_IDENTITY_H
#define DIAGTRACE_TRACE_IDENTITY_H

#include "common/trace_format.h"

#include <stdbool.h>
#include <string.h>

static inline bool trace_is_of_run(const struct trace_header *trace, const char *run, uint64_t job)
{
	return strncmp(trace->run, run, sizeof trace->run) == 0 || (job != 0 && trace->job == job);
}

#endif
