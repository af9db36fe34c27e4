#include "record/counting/polls.h"

#include "record/counting/counters.h"
#include "record/counting/counting.h"
#include "record/source_reader.h"
#include "record/wrappers.h"
#include "runtime/clock.h"

#include <sys/param.h>

#define RECORDED_FIRST 16
/* About one call is timed in each interval, but no more than LONGEST_MEAN_GAP lie between. */
#define TIMING_INTERVAL_US 100
#define LONGEST_MEAN_GAP 1024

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
	if (!path || (!path->counter && path->next_timed++ < RECORDED_FIRST))
		return NULL;
	if (!path->counter) {
		path->next_timed = 0;
		path->last_timed = clock_ticks();
	}
	if (!counters_store(self, path))
		return NULL;
	bool is_settled = level > 1 || (!source_reader && return_address == saved->return_address);
	path->timed_site =
		is_settled ? path_site_of(self->paths, caller, spec, saved->return_address) : NULL;
	return path;
}

/* Lets the assembly count the site's calls until the next that is to be timed. */
static void hand_to_assembly(const struct call_path *path)
{
	struct path_site *site = path->timed_site;
	uint64_t calls = path->counter->calls;
	if (!site)
		return;
	site->counter = path->counter;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	site->calls_until_timed = (int32_t)(path->next_timed - MIN(calls, path->next_timed));
}

enum poll_handling poll_enter(struct thread *self, const struct saved_call *saved, uint32_t level)
{
	if (self->counted_depth > 0 || self->chunk.buffered || !self->limit)
		return POLL_RECORDED;
	struct call_path *path = path_of_poll(self, saved, level);
	if (!path)
		return POLL_RECORDED;
	bool is_timed = path->counter->calls >= path->next_timed;
	if (counting_is_record_due(self, is_timed) ||
	    (self->depth > 0 && !counting_mark_caller(self)))
		return POLL_RECORDED;
	path->counter->calls++;
	if (!is_timed) {
		hand_to_assembly(path);
		return POLL_COUNTED;
	}
	self->paths->timed_poll = path;
	path->saved = saved;
	path->start = clock_ticks();
	return POLL_TIMED;
}

/* A timed call stands for all those since the last one, which together cannot have taken longer
 * than the time that has passed. */
void poll_leave(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	struct call_path *path = self->paths ? self->paths->timed_poll : NULL;
	if (!path || path->saved != saved || !self->limit)
		return;
	self->paths->timed_poll = NULL;
	struct trace_counter *counter = path->counter;
	uint64_t calls = counter->calls - counter->timed_calls;
	uint64_t ticks = now - MIN(now, path->start + counting_clock_cost());
	uint64_t passed = MAX(now - MIN(now, path->last_timed), 1);
	counter->ticks += MIN(calls * ticks, passed);
	counter->timed_calls += calls;
	uint64_t interval = clock_ticks_in_us(TIMING_INTERVAL_US);
	uint64_t gap = MIN(calls * interval / passed, MIN(2 * calls, LONGEST_MEAN_GAP));
	path->next_timed = counter->calls + gap / 2 + hash_word(0, now) % (gap + 1);
	path->last_timed = now;
	path->start = 0;
	hand_to_assembly(path);
}
