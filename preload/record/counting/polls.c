#include "record/counting/polls.h"

#include "record/counting/counters.h"
#include "record/counting/counting.h"
#include "record/source_reader.h"
#include "record/wrappers.h"
#include "runtime/clock.h"

#define RECORDED_FIRST 16

/* The assembly knows a call only by its return address, so it may count only at a site where that
 * settles the path. */
static struct call_path *path_of_poll(struct thread *self, const struct saved_call *saved,
				      uint32_t level)
{
	struct arg_spec *spec = saved->hook->spec;
	struct call_path *caller = counting_path_of_caller(self);
	if (!caller || caller->depth >= TRACE_MAX_DEPTH || (caller->spec && caller->spec->is_proxy))
		return NULL;
	uintptr_t return_address = level == 1 ? return_address_beyond_wrappers(saved) : 0;
	struct call_path *path =
		path_of_call_from(self->paths, caller, spec, level, return_address,
				  level == 1 && source_reader ? source_reader(self) : NULL);
	if (!path || (!path->counter && path->recorded_polls++ < RECORDED_FIRST) ||
	    !counters_store(self, path))
		return NULL;
	bool is_settled = level > 1 || (!source_reader && return_address == saved->return_address);
	path->timed_site =
		is_settled ? path_site_of(self->paths, caller, spec, saved->return_address) : NULL;
	return path;
}

bool poll_enter(struct thread *self, const struct saved_call *saved, uint32_t level)
{
	if (self->counted_depth > 0 || self->chunk.buffered || !self->limit)
		return false;
	struct call_path *path = path_of_poll(self, saved, level);
	if (!path || counting_is_record_due(self, true) ||
	    (self->depth > 0 && !counting_mark_caller(self)))
		return false;
	if (path->timed_site) {
		path->timed_site->counter = path->counter;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		path->timed_site->polls_until = counting_end_of_silence(self);
	}
	path->counter->calls++;
	self->paths->poll = (struct open_poll){saved, path->counter, clock_ticks()};
	return true;
}

void poll_leave(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	struct open_poll *poll = self->paths ? &self->paths->poll : NULL;
	if (!poll || poll->position != saved || !self->limit)
		return;
	poll->position = NULL;
	if (now < poll->start)
		return;
	poll->counter->ticks += now - poll->start;
	poll->counter->timed_calls++;
}
