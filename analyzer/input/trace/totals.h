/* Turning the entries of a thread's summary into calls that each stand for many. */
#ifndef DIAGTRACE_INPUT_TRACE_TOTALS_H
#define DIAGTRACE_INPUT_TRACE_TOTALS_H

#include "input/trace/trace.h"

/* Gives callees before their callers. Returns whether the stream's double buffer should be read
 * next. It should not if the latest one is lost, since an earlier one holds only calls that the
 * totals already count. */
bool trace_read_totals(struct trace *trace, const struct trace_stream *stream, call_sink *sink,
		       void *context);

#endif
