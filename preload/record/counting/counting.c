#include "record/counting/counting.h"

#include "record/call_stream.h"
#include "record/counting/counters.h"
#include "record/counting/ranges.h"
#include "record/counting/rule.h"
#include "record/hook_entry.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/settings.h"

#include <sys/param.h>

/* On average, the gap between two timed calls is this share of a site's calls so far, up to the
 * limit. It is random, so that it cannot fall in step with a loop. */
#define GAP_SHARE 8
#define LONGEST_MEAN_GAP 512
/* A thread writes a record after at most this long, so that the trace of a
 * killed process shows how long its last call had run. */
#define LONGEST_SILENCE_US 10000
#define TRIALS_FOR_CALLEES 4

/* This is the one place that says which calls may never be counted, whatever their length. `caller`
 * is the path of the innermost open call. The assembly counts only at sites that have passed. */
static bool must_be_recorded(const struct thread *self, const struct arg_spec *spec, uint32_t level,
			     const struct call_path *caller)
{
	bool is_linear_algebra = catalog_is_linear_algebra(spec->function);
	if (level == 1 || (is_linear_algebra && !caller->is_in_linear_algebra))
		return true;
	/* A forwarded call is merged into its caller, so both are counted or neither is. */
	if (level == caller->level && self->counted_depth == 0)
		return true;
	return caller->spec->is_proxy || caller->depth >= TRACE_MAX_DEPTH ||
	       __atomic_load_n(&spec->observers, __ATOMIC_RELAXED);
}

static void renew_table(void *context)
{
	struct thread *self = context;
	counters_close(self);
	self->paths = memory_map_for_this_process(sizeof *self->paths);
}

struct call_path *counting_path_of_caller(struct thread *self)
{
	if (self->counted_depth > 0)
		return self->scope;
	if (!self->paths || paths_are_full(self->paths))
		critical_run(renew_table, self);
	return path_of_open_call(self);
}

static void use_counting_entry(struct hook *hook)
{
	struct arg_spec *spec = hook->spec;
	if (!__atomic_load_n(&spec->counting.is_in_use, __ATOMIC_RELAXED)) {
		__atomic_store_n(&spec->counting.is_in_use, true, __ATOMIC_SEQ_CST);
		hook_update_entry(hook);
	}
}

static struct call_path *stored_path(struct thread *self, const struct path_site *site,
				     const struct saved_call *saved, uint32_t level,
				     const int64_t *sizes)
{
	uint64_t query = 0;
	for (unsigned i = site->spec->counting.size_count; i-- > 0;)
		if (size_marks_query(site->spec, i))
			query = query << QUERY_CLASS_BITS | query_class(sizes[i]);
	struct call_path *path =
		path_of_callee(self->paths, site->parent, site->spec, level, query);
	if (!path || !counters_store(self, path))
		return NULL;
	path->hook = saved->hook;
	return path;
}

uint64_t counting_end_of_silence(const struct thread *self)
{
	return self->last_ticks + clock_ticks_in_us(LONGEST_SILENCE_US);
}

/* The return of a recorded call is also what restores `slow_path_due`. */
bool counting_is_record_due(const struct thread *self, bool is_timed)
{
	if (self->slow_path_due == 0 && self->takes_bus_errors && !self->is_worker)
		return true;
	return is_timed && clock_ticks() > counting_end_of_silence(self);
}

bool counting_mark_caller(struct thread *self)
{
	struct frame *caller = &self->frames[self->depth - 1];
	if (!records_make_room(self))
		return false;
	if (!caller->has_counted_calls)
		record_mark(self, TRACE_COUNTED_INSIDE);
	caller->has_counted_calls = true;
	return true;
}

static bool count_call(struct thread *self, struct path_site *site, struct call_path *path,
		       const struct saved_call *saved, bool is_trial)
{
	bool is_timed = is_trial || site->calls_until_timed <= 0;
	if (self->counted_depth == 0 &&
	    (counting_is_record_due(self, is_timed) || !counting_mark_caller(self)))
		return false;
	path->counter->calls++;
	site->calls_until_timed -= !is_timed;
	path->saved = saved;
	path->timed_site = site;
	self->scope = path;
	self->counted_depth++;
	path->start = is_timed ? clock_ticks() : 0;
	return true;
}

/* Inside a counted call, a trial is counted too: recording it would mean recording its callers. */
bool counting_enter(struct thread *self, const struct saved_call *saved, uint32_t level,
		    struct path_site **trial)
{
	struct arg_spec *spec = saved->hook->spec;
	if (level == 1 || !spec->counting.is_possible || settings.records_all ||
	    self->chunk.buffered || !self->limit)
		return false;
	struct call_path *caller = counting_path_of_caller(self);
	if (!caller || must_be_recorded(self, spec, level, caller))
		return false;
	struct path_site *site = path_site_of(self->paths, caller, spec, saved->return_address);
	int64_t sizes[MOST_SIZES];
	if (!site || !load_sizes(spec, saved, sizes))
		return false;
	use_counting_entry(saved->hook);
	if (ranges_include(site, sizes))
		return count_call(self, site, site->path, saved, false);
	if (self->counted_depth > 0) {
		struct call_path *path = sizes_are_small(spec, sizes)
						 ? stored_path(self, site, saved, level, sizes)
						 : NULL;
		return path && count_call(self, site, path, saved, true);
	}
	if (--site->calls_until_trial < 0) {
		ranges_note_failed_trial(site);
		*trial = sizes_are_small(spec, sizes) ? site : NULL;
	}
	return false;
}

/* A call with a recorded callee does not pass at first, since that callee would need it to be
 * recorded. But some callees, such as a forwarded call, are counted only once their callers are. */
void counting_end_trial(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	const struct frame *frame = &self->frames[self->depth - 1];
	uint64_t ticks = now - frame->start;
	int64_t sizes[MOST_SIZES];
	bool waits_for_callees = self->last_ticks != frame->start &&
				 frame->trial->failed_trials <= TRIALS_FOR_CALLEES;
	if (waits_for_callees || ticks > long_call_ticks() || has_gone_wrong(frame->spec, saved) ||
	    !load_sizes(frame->spec, saved, sizes))
		return;
	struct call_path *path = stored_path(self, frame->trial, saved, frame->level, sizes);
	if (path)
		ranges_widen(frame->trial, path, sizes, ticks);
}

/* What reading the clock adds to a time. */
static uint64_t clock_cost(void)
{
	static uint64_t known = UINT64_MAX;

	uint64_t least = __atomic_load_n(&known, __ATOMIC_RELAXED);
	if (least != UINT64_MAX)
		return least;
	for (int i = 0; i < 8; i++) {
		uint64_t start = clock_ticks();
		uint64_t ticks = clock_ticks() - start;
		least = MIN(least, ticks);
	}
	__atomic_store_n(&known, least, __ATOMIC_RELAXED);
	return least;
}

/* A timed call stands for all the site's calls since the last one. A trial stands for itself alone,
 * since its sizes are not typical. */
static void add_time(const struct call_path *path, uint64_t ticks, bool is_trial)
{
	struct path_site *site = path->timed_site;
	uint64_t weight = is_trial ? 1 : site->gap + 1;
	path->counter->ticks += weight * (ticks - MIN(ticks, clock_cost()));
	path->counter->timed_calls += weight;
	if (is_trial)
		return;
	site->counted_calls += weight;
	uint64_t mean_gap = MIN(site->counted_calls / GAP_SHARE, LONGEST_MEAN_GAP);
	site->gap = (uint32_t)(hash_word(0, path->start) % (2 * mean_gap + 1));
	site->calls_until_timed = (int32_t)site->gap;
}

bool counting_leave(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	while (self->counted_depth > 0 && self->scope->saved != saved)
		pop_counted_call(self);
	if (self->counted_depth == 0)
		return false;
	struct call_path *path = self->scope;
	uint64_t ticks = path->start && now > path->start ? now - path->start : 0;
	if (has_gone_wrong(path->spec, saved) || ticks > long_call_ticks()) {
		record_counted_calls(self, now);
		return false;
	}
	if (path->start) {
		int64_t sizes[MOST_SIZES];
		struct path_site *site = path->timed_site;
		bool is_trial =
			load_sizes(path->spec, saved, sizes) && !ranges_include(site, sizes);
		add_time(path, ticks, is_trial);
		if (is_trial && !ranges_widen(site, path, sizes, ticks))
			ranges_note_failed_trial(site);
	}
	pop_counted_call(self);
	return true;
}
