/* Turning the entries of a thread's summary into calls that each stand for many. */
#ifndef DIAGTRACE_TRACE_TOTALS_H
#define DIAGTRACE_TRACE_TOTALS_H

#include "input/trace_file.h"

/* Callees come before their callers. */
void trace_read_totals(struct trace *trace, const struct trace_stream *stream, call_sink *sink,
		       void *context);

#endif
