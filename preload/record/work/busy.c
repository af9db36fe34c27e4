#include "record/work/busy.h"

#include "record/counting/late_records.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/signal_mask.h"

#define MOST_HELD_RECORDS 16

/* A store to the trace can raise SIGBUS, which kills a thread that has it blocked. In such a
 * thread, unblock it for the length of one record and then restore the program's mask. That costs
 * system calls, so after a few records leave it unblocked instead; see signal_mask.h. */
RARE void admit_bus_errors(struct thread *self)
{
	/* If SIGBUS was unblocked inside a signal handler, the kernel blocks it again when the
	 * handler returns, without telling us. So unblock it again once in each sampling
	 * interval. */
	if (self->takes_bus_errors && clock_ticks() < self->next_sample)
		return;
	self->is_mask_opened =
		(signal_mask_is_opened() || self->held_records >= MOST_HELD_RECORDS) &&
		signal_mask_open();
	self->takes_bus_errors = self->is_mask_opened;
	if (self->is_mask_opened)
		return;
	interruptions_hold(&self->before_hold);
	self->is_held = sigismember(&self->before_hold.signals, SIGBUS);
	self->takes_bus_errors = !self->is_held;
	self->held_records = self->is_held ? self->held_records + 1 : 0;
	if (!self->is_held)
		interruptions_restore(&self->before_hold);
}

RARE void stop_for_spoiled_file(struct thread *self)
{
	if (!self->limit && trace_file_has_stopped())
		return;
	critical_enter();
	trace_file_check();
	if (!self->summary)
		chunk_release(&self->chunk);
	self->chunk = (struct chunk){0};
	self->limit = NULL;
	critical_leave();
}

void begin_work_on_frames(struct thread *self, const void *position)
{
	begin_work(self, position);
	if (self->counted_depth > 0)
		record_counted_calls(self, clock_ticks());
}

/* A signal handler jumped out of the recorder, and may have left a site half updated. Starting a
 * new chunk discards all sites. Make it a small one, since a timer's handler may jump again
 * soon. */
void recover_from_jump(struct thread *self)
{
	self->limit = NULL;
	self->doublings = 0;
	self->counted_depth = 0;
	self->scope = NULL;
	set_busy(self, NULL);
}

RARE struct thread *find_idle_thread(const void *position)
{
	for (struct thread **home = &this_thread;; home = &(*home)->interrupter) {
		if (!*home && !trace_file_has_stopped()) {
			critical_enter();
			thread_create(home);
			critical_leave();
		}
		struct thread *self = *home;
		if (self && self->busy && was_left(self->busy, position))
			recover_from_jump(self);
		if (!self || !self->busy)
			return self;
	}
}
