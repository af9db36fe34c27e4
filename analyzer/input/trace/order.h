/* Whole calls in order of entry, across threads and processes. Only those with hundreds of calls
 * inside them are all kept in memory. */
#ifndef DIAGTRACE_INPUT_TRACE_ORDER_H
#define DIAGTRACE_INPUT_TRACE_ORDER_H

#include "input/trace/trace.h"

void traces_read_in_order(struct trace *const *traces, size_t count, call_sink *sink,
			  void *context);

#endif
