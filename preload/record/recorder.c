#include "record/recorder.h"

#include "record/call_stream.h"
#include "record/counting/counting.h"
#include "record/counting/polls.h"
#include "record/counting/rule.h"
#include "record/fast_path.h"
#include "record/hook_entry.h"
#include "record/lifecycle.h"
#include "record/load_args.h"
#include "record/named_spec.h"
#include "record/observer.h"
#include "record/regions.h"
#include "record/source_reader.h"
#include "record/span/boundary.h"
#include "record/work/busy.h"
#include "record/work/periodic.h"
#include "record/workers.h"
#include "record/wrappers.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/message.h"
#include "runtime/pause.h"
#include "runtime/settings.h"

#include <errno.h>

static inline unsigned observers_of(const struct arg_spec *spec)
{
	return __atomic_load_n(&spec->observers, __ATOMIC_RELAXED);
}

static void make_spec_or_stop(void *context)
{
	struct hook *hook = context;
	pause_check_handler();
	if (hook->spec)
		return;
	struct arg_spec *spec = hook_make_spec(hook);
	if (!spec) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return;
	}
	FOR_EACH_OBSERVER(observer, all_observers)
		if (observer->wants && observer->wants(spec))
			spec->observers |= 1U << *observer->slot;
	__atomic_store_n(&hook->spec, spec, __ATOMIC_RELEASE);
	hook_update_entry(hook);
}

/* Gives NULL if the call is only to be forwarded. */
RARE static struct arg_spec *enter_without_spec(struct hook *hook, const struct saved_call *saved)
{
	if (hook->on_entry) {
		hook->on_entry();
		return NULL;
	}
	critical_run(make_spec_or_stop, hook);
	struct arg_spec *spec = __atomic_load_n(&hook->spec, __ATOMIC_ACQUIRE);
	FOR_EACH_OBSERVER(observer, spec ? all_observers : 0)
		if (observer->first_arguments)
			observer->first_arguments(spec, saved);
	FOR_EACH_OBSERVER(observer, spec ? observers_of(spec) : 0)
		if (observer->first_call)
			observer->first_call(spec);
	return spec;
}

RARE static void unwind_to(struct thread *self, uint32_t depth)
{
	uint64_t now = clock_ticks();
	while (self->counted_depth > 0)
		pop_counted_call(self);
	for (; self->depth > depth; self->depth--) {
		observers_ending(observers_of(self->frames[self->depth - 1].spec), self, now,
				 false);
		if (records_make_room(self))
			record_unwind(self, now);
	}
}

static uint32_t depth_above(const struct thread *self, uintptr_t position)
{
	uint32_t depth = self->depth;
	while (depth > 0 && (uintptr_t)self->frames[depth - 1].saved <= position)
		depth--;
	return depth;
}

RARE static void warn_of_depth(void)
{
	static bool warned;

	if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		message(MESSAGE_WARNING, "calls nested more than %d deep are not recorded",
			TRACE_MAX_DEPTH);
}

/* Gives 0 for a call that is too deep to record. */
static inline uint32_t level_of_nested_call(const struct thread *self, const struct arg_spec *spec)
{
	const struct frame *caller = &self->frames[self->depth - 1];
	uint32_t level = self->counted_depth > 0
				 ? self->scope->level + !is_forwarding(self->scope->spec, spec)
				 : caller->level + !is_forwarding(caller->spec, spec);
	if (level > settings.levels)
		return 0;
	if (unlikely(self->depth + self->counted_depth == TRACE_MAX_DEPTH)) {
		warn_of_depth();
		return 0;
	}
	return level;
}

static uint64_t changed_words(const uint64_t *words, const uint64_t *previous, unsigned count)
{
	uint64_t changed = 0;
	for (unsigned i = 0; i < count; i++)
		// NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all are set.
		changed |= (uint64_t)(words[i] != previous[i]) << i;
	return changed;
}

/* These two let observers change a call's words, and then give a bit for each word that differs
 * from the site's last call. */
static __attribute__((noinline)) uint64_t observe_inputs(struct thread *self, struct frame *frame)
{
	FOR_EACH_OBSERVER(observer, observers_of(frame->spec))
		if (observer->before_entry)
			observer->before_entry(self, frame);
	return changed_words(frame->inputs, frame->site->words, frame->spec->input_words);
}

static __attribute__((noinline)) uint64_t observe_outputs(const struct frame *frame,
							  uint64_t *outputs)
{
	const struct arg_spec *spec = frame->spec;
	FOR_EACH_OBSERVER(observer, observers_of(spec))
		if (observer->amend_outputs)
			observer->amend_outputs(frame, outputs);
	return changed_words(outputs, frame->site->words + spec->input_words, spec->output_words);
}

static inline bool may_read_source(const struct thread *self, const struct arg_spec *spec)
{
	return source_reader && !has_call_within(self, self->depth) &&
	       !(source_reader_runs_interpreter && is_named_by_user(spec));
}

static inline bool push(struct thread *self, struct arg_spec *spec, const struct saved_call *saved)
{
	while (self->counted_depth > 0 && was_left(self->scope->saved, saved))
		pop_counted_call(self);
	if (self->depth > 0 && unlikely(was_left(self->frames[self->depth - 1].saved, saved)))
		unwind_to(self, depth_above(self, (uintptr_t)saved));
	if (self->depth == 0 && unlikely(self->origin != THREAD_OF_PROGRAM) &&
	    !proxies_enter(self, spec, saved))
		return false;
	uint32_t level = self->depth == 0 ? 1 : level_of_nested_call(self, spec);
	if (level == 0)
		return false;
	struct path_site *trial = NULL;
	if (counting_enter(self, saved, level, &trial))
		return true;
	if (unlikely(self->counted_depth > 0))
		record_counted_calls(self, clock_ticks());
	uintptr_t return_address = catalog_family_of(spec->function)->communicates
					   ? return_address_beyond_wrappers(saved)
					   : saved->return_address;
	struct source *source = may_read_source(self, spec) ? source_reader(self) : NULL;
	struct site *site = records_site(self, spec, return_address, source);
	if (unlikely(!site)) {
		records_note_missed_call();
		return false;
	}

	struct frame *frame = &self->frames[self->depth];
	frame->saved = saved;
	frame->spec = spec;
	frame->site = site;
	frame->return_address = return_address;
	frame->source = source;
	frame->level = level;
	frame->path = NULL;
	frame->trial = trial;
	frame->stack = frame->notes_length = 0;
	frame->name = spec->function->name;
	if (site->raw_spec)
		site_make_plain(site);
	uint64_t changed =
		load_args(spec->steps, spec->input_words, saved, frame->inputs, site->words);
	if (unlikely(observers_of(spec)))
		changed = observe_inputs(self, frame);
	record_enter(self, frame, changed, clock_ticks());
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	if (unlikely(self->chunk.buffered) && self->last_ticks >= self->slow_path_due)
		periodic_flush(self, self->last_ticks);
	return true;
}

static inline bool record_call(struct hook *hook, const struct saved_call *saved,
			       unsigned observed_by)
{
	struct thread *self = hook->recorded ? idle_thread(saved) : NULL;
	if (!self)
		return false;
	begin_work(self, saved);
	/* The hook may have been read just before a span ended. */
	bool is_recorded = (self->limit || !is_idle()) && push(self, hook->spec, saved);
	if (is_recorded && unlikely(observed_by) && self->counted_depth == 0)
		observers_after_entry(observed_by, self);
	end_work(self);
	return is_recorded;
}

static __attribute__((noinline)) bool count_poll(const struct saved_call *saved)
{
	const struct hook *hook = saved->hook;
	struct thread *self =
		hook->recorded && poll_may_be_counted(hook->spec) ? idle_thread(saved) : NULL;
	if (!self)
		return false;
	begin_work(self, saved);
	uint32_t level = 1;
	if (self->depth > 0)
		level = was_left(self->frames[self->depth - 1].saved, saved)
				? 0
				: level_of_nested_call(self, hook->spec);
	bool is_counted = level && poll_enter(self, saved, level);
	end_work(self);
	return is_counted;
}

static void time_poll(const struct saved_call *saved)
{
	uint64_t now = clock_ticks();
	struct thread *self = idle_thread(saved);
	if (!self)
		return;
	begin_work(self, saved);
	poll_leave(self, saved, now);
	end_work(self);
}

enum call_handling call_enter(struct hook *hook, const struct saved_call *saved)
{
	span_follow_changes();
	struct arg_spec *spec = __atomic_load_n(&hook->spec, __ATOMIC_ACQUIRE);
	if (unlikely(!spec) && !(spec = enter_without_spec(hook, saved)))
		return CALL_FORWARDED;
	unsigned observed_by = observers_of(spec);
	FOR_EACH_OBSERVER(observer, observed_by)
		if (observer->is_own_call && observer->is_own_call(saved))
			return CALL_FORWARDED;
	if (unlikely(is_poll(spec)) && count_poll(saved))
		return CALL_FOLLOWED;
	bool is_recorded = record_call(hook, saved, observed_by);
	/* An observer that awaits one return would otherwise keep a function on the slow path for
	 * as long as its calls are too deep to record. */
	bool is_followed = false;
	FOR_EACH_OBSERVER(observer, observed_by)
		is_followed |= observer->entered ? observer->entered(spec, saved)
						 : observer->returned && hook->recorded;
	return is_recorded ? CALL_RECORDED : is_followed ? CALL_FOLLOWED : CALL_FORWARDED;
}

/* Unwinds any frames above the returning call. Gives false if the call has no frame, as in a child
 * that was forked during it. */
RARE static bool bring_to_top(struct thread *self, const struct saved_call *saved)
{
	uint32_t depth = self->depth;
	while (depth > 0 && self->frames[depth - 1].saved != saved)
		depth--;
	if (depth > 0)
		unwind_to(self, depth);
	return depth > 0;
}

/* A call with the same name as its caller may come from a wrapper library. Only the C path handles
 * that. */
static inline bool next_call_may_be_fast(const struct thread *self, const struct frame *frame)
{
	return self->depth == 0 || frame[-1].name != frame->name;
}

static inline void pop(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	if (self->counted_depth > 0 && counting_leave(self, saved, now))
		return;
	if (unlikely(self->depth == 0 || self->frames[self->depth - 1].saved != saved) &&
	    !bring_to_top(self, saved))
		return;
	if (unlikely(self->frames[self->depth - 1].trial))
		counting_end_trial(self, saved, now);
	unsigned observed_by = observers_of(saved->hook->spec);
	if (unlikely(observed_by))
		observers_ending(observed_by, self, now, true);
	if (records_make_room(self)) {
		const struct frame *frame = &self->frames[self->depth - 1];
		const struct arg_spec *spec = frame->spec;
		uint64_t outputs[TRACE_MAX_WORDS];
		if (frame->site->raw_spec)
			site_make_plain(frame->site);
		uint64_t changed =
			load_args(spec->steps + spec->input_words, spec->output_words, saved,
				  outputs, frame->site->words + spec->input_words);
		if (unlikely(observed_by))
			changed = observe_outputs(frame, outputs);
		/* Pop the frame before writing the record. If a signal handler jumps away in
		 * between, the next chunk does not list the call as open, so a reader cannot count
		 * it twice. */
		self->depth--;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		record_leave(self, frame, changed, outputs, now);
		if (!(observed_by & ~spec->fast.spared_observers) && fast_path_entry(spec) &&
		    next_call_may_be_fast(self, frame))
			site_make_raw(frame->site);
		if (unlikely(now >= self->slow_path_due))
			periodic_work_after_return(self, now);
	} else {
		self->depth--;
		if (self->summary)
			records_note_missed_call();
	}
}

static inline void tell_of_return(const struct saved_call *saved, bool is_recorded)
{
	FOR_EACH_OBSERVER(observer, observers_of(saved->hook->spec))
		if (observer->returned)
			observer->returned(saved, is_recorded);
}

void call_leave(const struct saved_call *saved)
{
	uint64_t now = clock_ticks();
	span_follow_changes();
	tell_of_return(saved, true);
	struct thread *self = idle_thread(saved);
	if (unlikely(!self))
		return;
	begin_work(self, saved);
	pop(self, saved, now);
	end_work(self);
	span_follow_changes();
}

void call_followed(const struct saved_call *saved)
{
	if (is_poll(saved->hook->spec))
		time_poll(saved);
	tell_of_return(saved, false);
}

void call_add_number(enum trace_tag tag, uint32_t number)
{
	struct thread *self = this_thread ? idle_thread(__builtin_frame_address(0)) : NULL;
	if (!self || self->depth == 0)
		return;
	begin_work_on_frames(self, __builtin_frame_address(0));
	if (self->depth > 0 && records_make_room(self))
		record_number(self, tag, number);
	end_work(self);
}

void calls_record_counted(void)
{
	struct thread *self = this_thread;
	if (!self || self->busy || self->counted_depth == 0)
		return;
	begin_work_on_frames(self, __builtin_frame_address(0));
	end_work(self);
}

struct source *current_source(void)
{
	struct thread *self = idle_thread(__builtin_frame_address(0));
	if (!self)
		return NULL;
	begin_work(self, __builtin_frame_address(0));
	struct source *source = has_call_within(self, self->depth) ? NULL : source_reader(self);
	for (uint32_t i = 0; i < self->depth && !source; i++)
		source = self->frames[i].source;
	end_work(self);
	return source;
}

void call_unwound(void)
{
	struct thread *self = idle_thread(__builtin_frame_address(0));
	if (!self || !has_call_within(self, self->depth))
		return;
	begin_work_on_frames(self, __builtin_frame_address(0));
	uint32_t depth = self->depth;
	while (depth > 0 && self->frames[depth - 1].spec->is_region)
		depth--;
	if (depth > 0)
		unwind_to(self, depth - 1);
	end_work(self);
}

void calls_jumped_over(uintptr_t stack_pointer)
{
	for (struct thread *self = this_thread; self; self = self->interrupter) {
		if (self->busy && (uintptr_t)self->busy < stack_pointer)
			recover_from_jump(self);
		if (self->busy)
			continue;
		bool leaves_a_call = self->counted_depth > 0
					     ? (uintptr_t)self->scope->saved <= stack_pointer
					     : depth_above(self, stack_pointer) < self->depth;
		if (!leaves_a_call)
			continue;
		begin_work_on_frames(self, __builtin_frame_address(0));
		unwind_to(self, depth_above(self, stack_pointer));
		end_work(self);
	}
}

bool call_enter_region(const char *name, uintptr_t return_address)
{
	const void *position = __builtin_frame_address(0);
	span_follow_changes();
	if (!this_thread) {
		critical_enter();
		bool ready = recorder_is_prepared() && thread_create(&this_thread);
		critical_leave();
		if (!ready)
			return false;
	}
	struct thread *self = idle_thread(position);
	if (!self)
		return false;
	begin_work_on_frames(self, position);
	bool entered = region_push(self, name, return_address);
	end_work(self);
	return entered;
}

bool call_leave_region(void)
{
	const void *position = __builtin_frame_address(0);
	struct thread *self = this_thread ? idle_thread(position) : NULL;
	if (!self)
		return false;
	begin_work_on_frames(self, position);
	bool left = region_pop(self);
	end_work(self);
	return left;
}
