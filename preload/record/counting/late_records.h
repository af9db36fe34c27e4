/* Recording calls that began as counted ones. A record needs those of its callers, so this is done
 * when a counted call goes wrong, and when a call inside one must be recorded. */
#ifndef DIAGTRACE_RECORD_COUNTING_LATE_RECORDS_H
#define DIAGTRACE_RECORD_COUNTING_LATE_RECORDS_H

#include "record/counting/paths.h"

/* Turns all the thread's open counted calls into frames. */
void record_counted_calls(struct thread *self, uint64_t now);

/* Ends the innermost counted call, which stays counted. */
static inline void pop_counted_call(struct thread *self)
{
	self->scope->start = 0;
	self->scope = --self->counted_depth ? self->scope->parent : NULL;
}

#endif
