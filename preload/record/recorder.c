#include "record/recorder.h"

#include "record/backtrace.h"
#include "record/call_records.h"
#include "record/capture.h"
#include "record/clock.h"
#include "record/coverage.h"
#include "record/critical.h"
#include "record/gpu_calls.h"
#include "record/library_facts.h"
#include "record/live.h"
#include "record/mapping.h"
#include "record/message.h"
#include "record/pause.h"
#include "record/quick.h"
#include "record/regions.h"
#include "record/route.h"
#include "record/saved_operands.h"
#include "record/settings.h"
#include "record/signal_mask.h"
#include "record/spare_stack.h"
#include "record/thread_counts.h"
#include "record/workers.h"

#include <errno.h>
#include <signal.h>

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define RARE __attribute__((noinline, cold))

#define MOST_HELD_RECORDS 16

/* A store to the trace can raise SIGBUS, which kills a thread that blocks it. Such a thread is held
 * while it records, which lets that signal in and leaves the program's mask exact. That takes
 * system calls, so after a few records its mask is opened instead. */
RARE static void admit_bus_errors(struct thread *self)
{
	/* A mask that was opened inside a signal handler closes when that returns. Nothing tells
	 * us, so it is opened again as often as a sample falls due. */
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

RARE static void stop_for_spoiled_file(struct thread *self)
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

static inline void begin_work(struct thread *self, const void *position)
{
	set_busy(self, position);
	if (unlikely(!self->takes_bus_errors || self->is_mask_opened))
		admit_bus_errors(self);
	if (self->depth > 0 && !self->frames[self->depth - 1].plan)
		complete_frames(self);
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

/* Stacks grow down, so what lies at or below the present position has been left, by a jump that
 * was not seen. On the alternate signal stack positions say nothing about the ordinary one. */
static bool was_left(const void *earlier, const void *present)
{
	stack_t alternate;
	return (uintptr_t)earlier <= (uintptr_t)present &&
	       !(sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK));
}

/* A handler jumped out of the recorder. Sites may be half updated; a new chunk starts afresh.
 * It is a small one, since a timer may do this again before the chunk is used. */
static void recover_from_jump(struct thread *self)
{
	self->limit = NULL;
	self->doublings = 0;
	set_busy(self, NULL);
}

RARE static struct thread *find_idle_thread(const void *position)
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

static inline struct thread *idle_thread(const void *position)
{
	struct thread *self = this_thread;
	return unlikely(!self || self->busy) ? find_idle_thread(position) : self;
}

static void make_plan_or_stop(void *hook)
{
	pause_check_handler();
	if (!plan_make(hook))
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
}

/* Not under the lock, since the library may take locks of its own. */
static void ask_library(void (*ask)(void *plan), struct plan *plan)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	run_on_spare_stack(ask, plan);
	thread_forget_signal_mask();
	interruptions_restore(&earlier);
}

static void note_first_call(void *plan)
{
	library_note_first_call(plan);
}

RARE static struct plan *make_plan(struct hook *hook)
{
	critical_run(make_plan_or_stop, hook);
	struct plan *plan = __atomic_load_n(&hook->plan, __ATOMIC_ACQUIRE);
	if (plan && !__atomic_load_n(&plan->module->was_called, __ATOMIC_RELAXED))
		ask_library(note_first_call, plan);
	return plan;
}

static void calibrate_and_flush(void *context)
{
	struct thread *self = context;
	uint64_t interval = trace_file_calibrate();
	records_flush(self);
	self->next_upkeep = clock_ticks() + interval;
}

RARE static void upkeep(struct thread *self, uint64_t now)
{
	if (now >= self->next_upkeep)
		critical_run(calibrate_and_flush, self);
	uint64_t next =
		self->next_sample < self->next_upkeep ? self->next_sample : self->next_upkeep;
	self->upkeep_due = self->takes_bus_errors && !self->is_worker ? next : 0;
}

RARE static void upkeep_after_return(struct thread *self, uint64_t now)
{
	if (now >= self->next_sample) {
		coverage_check_pause();
		self->next_sample = thread_counts_sample(self, self->next_sample, now);
	}
	upkeep(self, now);
}

RARE static void unwind_to(struct thread *self, uint32_t depth)
{
	uint64_t now = clock_ticks();
	for (; self->depth > depth; self->depth--) {
		live_ending(self, now, false);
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
static inline uint32_t level_of_nested_call(const struct thread *self, const struct plan *plan)
{
	const struct frame *caller = &self->frames[self->depth - 1];
	uint32_t level = caller->level + !is_forwarding(caller->plan, plan);
	if (level > settings.levels)
		return 0;
	if (unlikely(self->depth == TRACE_MAX_DEPTH)) {
		warn_of_depth();
		return 0;
	}
	return level;
}

static inline bool push(struct thread *self, struct plan *plan, const struct saved_call *saved)
{
	if (self->depth > 0 && unlikely(was_left(self->frames[self->depth - 1].saved, saved)))
		unwind_to(self, depth_above(self, (uintptr_t)saved));
	if (self->depth == 0 && unlikely(self->origin != THREAD_OF_PROGRAM) &&
	    !proxies_enter(self, plan, saved))
		return false;
	uint32_t level = self->depth == 0 ? 1 : level_of_nested_call(self, plan);
	if (level == 0)
		return false;
	uintptr_t return_address = saved->return_address;
	struct site *site = records_site(self, plan, return_address);
	if (unlikely(!site)) {
		records_note_missed_call();
		return false;
	}

	struct frame *frame = &self->frames[self->depth];
	frame->saved = saved;
	frame->plan = plan;
	frame->site = site;
	frame->return_address = return_address;
	frame->level = level;
	frame->stack = frame->notes_length = 0;
	frame->name = plan->function->name;
	if (site->raw_plan)
		site_make_plain(site);
	uint64_t changed =
		capture(plan->steps, plan->input_words, saved, frame->inputs, site->words);
	if (unlikely(plan->is_special)) {
		if (settings.backtrace_frames > 0 && !has_call_within(self, self->depth))
			backtrace_record(self, return_address);
		if (plan->gpu)
			changed = gpu_capture(plan, saved, FIELD_INPUT, frame->inputs, site->words);
		else if (plan->operands)
			operands_before_entry(self, frame);
	}
	record_enter(self, frame, changed, clock_ticks());
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	if (unlikely(self->chunk.buffered) && self->last_ticks >= self->upkeep_due)
		upkeep(self, self->last_ticks);
	return true;
}

RARE static void note_operands(struct thread *self, const struct saved_call *saved)
{
	begin_work(self, saved);
	operands_after_entry(self);
	end_work(self);
}

RARE static void note_live_entry(struct thread *self, const struct saved_call *saved)
{
	begin_work(self, saved);
	live_entered(self);
	end_work(self);
}

int call_enter(struct hook *hook, const struct saved_call *saved)
{
	struct plan *plan = __atomic_load_n(&hook->plan, __ATOMIC_ACQUIRE);
	if (unlikely(!plan) && !(plan = make_plan(hook)))
		return CALL_FORWARDED;
	if (unlikely(plan->gpu) && gpu_call_is_the_tracers(saved))
		return CALL_FORWARDED;
	struct thread *self = hook->recorded ? idle_thread(saved) : NULL;
	bool recorded = false;
	if (self) {
		begin_work(self, saved);
		recorded = push(self, plan, saved);
		end_work(self);
	}
	if (unlikely(plan->is_special)) {
		if (recorded && live_is_on())
			note_live_entry(self, saved);
		if (plan->operands && recorded)
			note_operands(self, saved);
		if (plan->gpu && gpu_call_entered(plan, saved) && !recorded)
			return CALL_FOLLOWED;
	}
	return recorded ? CALL_RECORDED : CALL_FORWARDED;
}

/* Says whether the call is on the stack at all: it is not in the child of a fork. */
RARE static bool bring_to_top(struct thread *self, const struct saved_call *saved)
{
	uint32_t depth = self->depth;
	while (depth > 0 && self->frames[depth - 1].saved != saved)
		depth--;
	if (depth > 0)
		unwind_to(self, depth);
	return depth > 0;
}

/* The quick path leaves calls under a namesake to this one. */
static inline bool is_likely_quick(const struct thread *self, const struct frame *frame)
{
	return self->depth == 0 || frame[-1].name != frame->name;
}

static inline void pop(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	if (unlikely(self->depth == 0 || self->frames[self->depth - 1].saved != saved) &&
	    !bring_to_top(self, saved))
		return;
	if (records_make_room(self)) {
		const struct frame *frame = &self->frames[self->depth - 1];
		const struct plan *plan = frame->plan;
		uint64_t outputs[TRACE_MAX_WORDS];
		if (frame->site->raw_plan)
			site_make_plain(frame->site);
		uint64_t changed = capture(plan->steps + plan->input_words, plan->output_words,
					   saved, outputs, frame->site->words + plan->input_words);
		if (unlikely(plan->gpu))
			changed = gpu_capture(plan, saved, FIELD_OUTPUT, outputs,
					      frame->site->words + plan->input_words);
		/* The frame goes first. If a handler jumps away in between, the next chunk then
		 * leaves the call out, and a reader does not meet it twice. */
		self->depth--;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		record_leave(self, frame, changed, outputs, now);
		if (saved->hook->entry == plan->quick.entry && is_likely_quick(self, frame))
			site_make_raw(frame->site);
		if (unlikely(now >= self->upkeep_due))
			upkeep_after_return(self, now);
	} else {
		self->depth--;
		if (self->summary)
			records_note_missed_call();
	}
}

static void note_library_facts(void *plan)
{
	library_note_facts(plan);
}

RARE static void note_first_return(struct hook *hook)
{
	struct plan *plan = hook->plan;
	__atomic_store_n(&plan->has_returned, true, __ATOMIC_RELAXED);
	critical_enter();
	__atomic_store_n(&plan->is_special, plan->stays_special, __ATOMIC_RELAXED);
	hook_route(hook);
	critical_leave();
	ask_library(note_library_facts, plan);
}

static void special_call_returned(const struct saved_call *saved)
{
	if (saved->hook->plan->gpu) {
		gpu_call_returned(saved->hook->plan, saved, true);
		return;
	}
	if (!__atomic_load_n(&saved->hook->plan->has_returned, __ATOMIC_RELAXED))
		note_first_return(saved->hook);
	struct thread *self = saved->hook->plan->operands ? idle_thread(saved) : NULL;
	if (!self)
		return;
	begin_work(self, saved);
	if (bring_to_top(self, saved))
		operands_before_return(self, saved);
	end_work(self);
}

RARE static void note_live_return(const struct saved_call *saved, uint64_t now)
{
	struct thread *self = idle_thread(saved);
	if (!self)
		return;
	begin_work(self, saved);
	if (bring_to_top(self, saved))
		live_ending(self, now, true);
	end_work(self);
}

void call_leave(const struct saved_call *saved)
{
	uint64_t now = clock_ticks();
	if (saved->hook->plan->is_special) {
		special_call_returned(saved);
		if (live_is_on())
			note_live_return(saved, now);
	}
	struct thread *self = idle_thread(saved);
	if (unlikely(!self))
		return;
	begin_work(self, saved);
	pop(self, saved, now);
	end_work(self);
}

void call_followed(const struct saved_call *saved)
{
	gpu_call_returned(saved->hook->plan, saved, false);
}

void call_launched(enum trace_tag tag, uint32_t correlation)
{
	struct thread *self = this_thread ? idle_thread(__builtin_frame_address(0)) : NULL;
	if (!self || self->depth == 0)
		return;
	begin_work(self, __builtin_frame_address(0));
	if (records_make_room(self))
		record_number(self, tag, correlation);
	end_work(self);
}

void call_unwound(void)
{
	struct thread *self = idle_thread(__builtin_frame_address(0));
	if (!self || !has_call_within(self, self->depth))
		return;
	begin_work(self, __builtin_frame_address(0));
	uint32_t depth = self->depth - 1;
	while (self->frames[depth].plan->is_region)
		depth--;
	unwind_to(self, depth);
	end_work(self);
}

void calls_jumped_over(uintptr_t stack_pointer)
{
	for (struct thread *self = this_thread; self; self = self->interrupter) {
		if (self->busy && (uintptr_t)self->busy < stack_pointer)
			recover_from_jump(self);
		uint32_t depth = depth_above(self, stack_pointer);
		if (self->busy || depth == self->depth)
			continue;
		begin_work(self, __builtin_frame_address(0));
		unwind_to(self, depth);
		end_work(self);
	}
}

bool call_enter_region(const char *name, uintptr_t return_address)
{
	const void *position = __builtin_frame_address(0);
	if (!this_thread) {
		critical_enter();
		bool ready = recorder_prepare() && thread_create(&this_thread);
		critical_leave();
		if (!ready)
			return false;
	}
	struct thread *self = idle_thread(position);
	if (!self)
		return false;
	begin_work(self, position);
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
	begin_work(self, position);
	bool left = region_pop(self);
	end_work(self);
	return left;
}
