/* The tiny nested calls that the preload only counted. They are given as totals, after the thread's
 * other calls, under callers that have no count and no time of their own. */
#ifndef DIAGTRACE_INPUT_TRACE_COUNTERS_H
#define DIAGTRACE_INPUT_TRACE_COUNTERS_H

#include "input/trace/trace.h"

struct counters *counters_read(struct trace *trace, const struct trace_stream *stream,
			       call_sink *sink, void *context);

/* A call_sink for all the thread's other calls. It passes them on, and notes how much time they
 * leave for the counted ones. */
void counters_pass_call(void *context, struct call *call);

/* Gives the counted calls, with their estimated times scaled down where they do not fit in their
 * callers'. Frees the counters. */
void counters_finish(struct counters *counters);

#endif
