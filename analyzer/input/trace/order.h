/* Delivering finished calls in the order of their entry, across threads and processes. Memory grows
 * only with the number of calls that have hundreds of callees. */
#ifndef DIAGTRACE_INPUT_TRACE_ORDER_H
#define DIAGTRACE_INPUT_TRACE_ORDER_H

#include "input/trace/trace.h"

void traces_read_in_order(struct trace *const *traces, size_t count, call_sink *sink,
			  void *context);

#endif
