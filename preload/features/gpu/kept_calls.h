/* Calls that are kept after they have returned, so that a graph's replays can be counted as them.
 * They outlive the trace that they were made in. These need the critical section. */
#ifndef DIAGTRACE_FEATURES_GPU_KEPT_CALLS_H
#define DIAGTRACE_FEATURES_GPU_KEPT_CALLS_H

#include "record/thread.h"

struct kept_call;
struct text;

/* Calls that differ only in their addresses share one. Gives NULL if there are too many. The frame
 * must be one of this thread's, and have its spec. */
const struct kept_call *call_keep(const struct frame *frame);

/* These two define in the present trace what the call refers to, so they need a spare stack. They
 * give NULL if the trace cannot grow. */
struct aggregate_entry *kept_call_place(struct aggregate *aggregate, struct aggregate_entry *caller,
					const struct kept_call *call);

/* For a kernel that no known call launched. It takes its site from `launch`, which may be NULL. */
struct aggregate_entry *graph_kernel_place(struct aggregate *aggregate,
					   struct aggregate_entry *caller,
					   const struct kept_call *launch, struct text *kernel);

#endif
