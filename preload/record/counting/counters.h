/* The counters of a thread's call paths. They lie in the mapped trace and change in place, so they
 * are exact whenever the process dies. */
#ifndef DIAGTRACE_RECORD_COUNTING_COUNTERS_H
#define DIAGTRACE_RECORD_COUNTING_COUNTERS_H

#include "record/counting/paths.h"

/* Gives the path and its callers their counters. Fails if the trace is short of room. */
bool counters_store(struct thread *self, struct call_path *path);

/* Seals the counters and frees the thread's paths. Counting starts afresh if it makes more calls.
 * It needs the critical section. */
void counters_close(struct thread *self);

/* Only seals and unmaps the counters, for another thread that has stopped counting. */
void counters_close_chunks(struct thread *thread);

#endif
