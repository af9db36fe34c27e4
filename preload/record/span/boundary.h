/* What threads do at the start and the stop of a span. Other threads are recording meanwhile, with
 * no lock. So the epoch is changed, and each thread catches up at its next call. */
#ifndef DIAGTRACE_RECORD_SPAN_BOUNDARY_H
#define DIAGTRACE_RECORD_SPAN_BOUNDARY_H

#include "record/thread.h"
#include "runtime/span/leader.h"

/* It changes only in the critical section. */
extern uint32_t span_epoch __attribute__((visibility("hidden")));

/* Changes the epoch, and waits until no thread can still write under the old one. It does not wait
 * for calls to return. Gives false if a thread stays in the recorder for seconds. The caller must
 * be outside the recorder and the critical section. */
bool threads_pass_boundary(void);

static inline bool thread_is_behind(const struct thread *self)
{
	return self->epoch != __atomic_load_n(&span_epoch, __ATOMIC_RELAXED);
}

/* For a busy thread that is behind. If its trace has ended, it drops its open calls. Otherwise its
 * later calls go to new chunks. */
void thread_catch_up(struct thread *self);

/* Closes the chunks of a thread that has passed the boundary, and takes it out of the trace. It
 * needs the critical section. */
void thread_leave_trace(struct thread *thread);

/* Some spans begin and end with no call of diagtrace_start or diagtrace_stop in this process: those
 * of a leader, and one whose time is up. The handler does that, in the course of a traced call. */
extern void (*span_change_handler)(void);
extern bool span_is_overdue __attribute__((visibility("hidden")));

/* Takes a time of clock_monotonic_ns, or 0 for none. */
void span_set_deadline(uint64_t ns);
void span_check_deadline(void);

static inline void span_follow_changes(void)
{
	if (__builtin_expect(
		    leader_has_changed() || __atomic_load_n(&span_is_overdue, __ATOMIC_RELAXED), 0))
		span_change_handler();
}

/* False in a signal handler that has interrupted the preload, and in the preload's own calls. */
bool thread_is_outside_preload(void);

#endif
