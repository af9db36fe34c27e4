/* Turning the entries of a thread's summary into calls that each stand for many. */
#ifndef DIAGTRACE_INPUT_TRACE_TOTALS_H
#define DIAGTRACE_INPUT_TRACE_TOTALS_H

#include "input/trace/trace.h"

/* Callees come before their callers. Says whether the stream has a double_buffer that goes on from
 * them: if its last one is lost, an earlier one has only calls that they have counted. */
bool trace_read_totals(struct trace *trace, const struct trace_stream *stream, call_sink *sink,
		       void *context);

#endif
