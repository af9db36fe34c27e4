/* Reading a trace's calls once more, in the order in which they ended, across its threads. Unlike
 * order.h, this gives callees before their callers, and copies nothing. */
#ifndef DIAGTRACE_FINDINGS_GPU_END_ORDER_H
#define DIAGTRACE_FINDINGS_GPU_END_ORDER_H

#include "input/trace/trace.h"

/* `thread` is an index into the trace's threads. A summary's totals are left out. */
void trace_read_in_order_of_ends(struct trace *trace,
				 void (*sink)(void *context, size_t thread,
					      const struct call *call),
				 void *context);

#endif
