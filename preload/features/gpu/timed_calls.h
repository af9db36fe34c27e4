/* In a summary, finding out which calls had all their work timed. A rate is right only for those.
 * A call's work is reported in any order, and mostly after the call has ended. These need the
 * critical section. */
#ifndef DIAGTRACE_FEATURES_GPU_TIMED_CALLS_H
#define DIAGTRACE_FEATURES_GPU_TIMED_CALLS_H

#include <stdbool.h>
#include <stdint.h>

struct aggregate_entry;

/* A call that has launched work. It is reference-counted, and lives while it is open or has a live
 * callee or launch. Each function accepts NULL, and acts on the call's callers too. */
struct timed_call;

/* Gives NULL if there is no memory. */
struct timed_call *timed_call_open(struct timed_call *caller);

/* `entry` is where the call counts, or NULL if it must not count. */
void timed_call_close(struct timed_call *call, struct aggregate_entry *entry);

/* If `is_awaited`, the call counts as timed only once this launch's work has been reported. */
void timed_call_add_launch(struct timed_call *call, bool is_awaited);
void timed_call_add_work(struct timed_call *call, uint64_t ns, bool was_awaited);
void timed_call_forget_launch(struct timed_call *call);

/* Their memory goes with the trace's. */
void timed_calls_forget(void);

#endif
