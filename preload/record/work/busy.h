/* Beginning and ending the recorder's work on a thread, during which it is marked busy. A signal
 * handler that interrupts that work records on a thread state of its own. */
#ifndef DIAGTRACE_RECORD_WORK_BUSY_H
#define DIAGTRACE_RECORD_WORK_BUSY_H

#include "record/fast_path.h"
#include "record/span/boundary.h"
#include "record/workers.h"
#include "runtime/mapping.h"

#include <signal.h>

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define RARE __attribute__((noinline, cold))

/* The rare parts of the functions below. */
RARE void admit_bus_errors(struct thread *self);
RARE void stop_for_spoiled_file(struct thread *self);
RARE struct thread *find_idle_thread(const void *position);

void recover_from_jump(struct thread *self);

/* For work on the innermost open call, which must then have a frame. */
void begin_work_on_frames(struct thread *self, const void *position);

static inline struct thread *idle_thread(const void *position)
{
	struct thread *self = this_thread;
	return unlikely(!self || self->busy) ? find_idle_thread(position) : self;
}

static inline void begin_work(struct thread *self, const void *position)
{
	set_busy(self, position);
	if (unlikely(!self->takes_bus_errors || self->is_mask_opened))
		admit_bus_errors(self);
	if (unlikely(thread_is_behind(self)))
		thread_catch_up(self);
	if (self->depth > 0 && !self->frames[self->depth - 1].spec)
		complete_frames(self);
	if (self->counted_depth == 0)
		self->scope = NULL;
	if (unlikely(!mappings_are_intact()))
		stop_for_spoiled_file(self);
}

static inline void end_work(struct thread *self)
{
	if (unlikely(self->is_worker))
		proxies_leave(self);
	bool is_held = self->is_held;
	self->is_held = false;
	set_busy(self, NULL);
	if (unlikely(is_held))
		interruptions_restore(&self->before_hold);
}

/* Stacks grow down. So if an earlier position is at or below the present one, the program has left
 * that frame by a jump that we did not see. This does not hold on the alternate signal stack. */
static inline bool was_left(const void *earlier, const void *present)
{
	stack_t alternate;
	return (uintptr_t)earlier <= (uintptr_t)present &&
	       !(sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK));
}

#endif
