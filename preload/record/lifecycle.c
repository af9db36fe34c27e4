#include "record/lifecycle.h"

#include "record/counting/counters.h"
#include "record/fast_path.h"
#include "record/hook_entry.h"
#include "record/observer.h"
#include "record/span/boundary.h"
#include "record/summary/summary.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/pause.h"
#include "runtime/run.h"
#include "writer/coverage.h"
#include "writer/definitions.h"
#include "writer/trace_space.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool prepared;

static void store_status(void *status)
{
	trace_file_note_status(*(int *)status, false);
}

static void note_status(int status, void *unused)
{
	(void)unused;
	critical_run_if_possible(store_status, &status);
}

static void release_threads(void *unused)
{
	(void)unused;
	while (this_thread) {
		struct thread *thread = this_thread;
		this_thread = thread->interrupter;
		counters_close(thread);
		if (thread->summary)
			summary_release(thread);
		else
			chunk_close(&thread->chunk);
		FOR_EACH_OBSERVER(observer, all_observers)
			if (observer->thread_ended)
				observer->thread_ended(thread);
		thread_release(thread);
	}
}

static void end_thread(void *unused)
{
	critical_run(release_threads, unused);
}

bool recorder_prepare(uintptr_t trampoline, const struct fast_path_code *fast_path,
		      const struct counting_code *counting)
{
	clock_choose();
	hook_entries_use(trampoline);
	if (fast_path)
		fast_path_use(fast_path, counting);
	prepared = trace_file_prepare() && trace_space_prepare() && threads_prepare(end_thread);
	if (prepared)
		on_exit(note_status, NULL);
	return prepared;
}

bool recorder_is_prepared(void)
{
	return prepared;
}

static void seal_threads(void)
{
	for (struct thread *thread = threads_first_enrolled(); thread; thread = thread->next) {
		if (!thread->summary)
			chunk_seal(&thread->chunk);
		__atomic_store_n(&thread->next_flush, 0, __ATOMIC_RELAXED);
		__atomic_store_n(&thread->slow_path_due, 0, __ATOMIC_RELAXED);
	}
	summaries_seal();
}

/* The analyzer needs to know which thread exited: a call that is open on that one ended the
 * process, while calls on other threads were only cut off. */
static void note_exit_thread(void)
{
	if (!trace_file_exists() || run_tid() == run_pid())
		return;
	char number[24];
	(void)snprintf(number, sizeof number, "%d", (int)run_tid());
	define_late_fact("run", "exit_thread", FACT_NUMBER, number);
}

static void finish_trace(void)
{
	coverage_check_pause();
	observers_notify(TRACE_ENDING);
	trace_file_note_exit();
	definitions_finish();
	/* Other threads may still be counting, so their counters get no checksum. */
	if (this_thread && !this_thread->busy && this_thread->counted_depth == 0)
		counters_close(this_thread);
	seal_threads();
	observers_notify(TRACE_ENDED);
}

static void finish_at_exit(void)
{
	if (is_idle() || trace_file_span_has_ended())
		return;
	note_exit_thread();
	finish_trace();
}

void recorder_exit(void)
{
	if (!prepared)
		return;
	pause_check_handler();
	observers_notify(PROCESS_EXITING);
	finish_at_exit();
}

void recorder_exit_at_once(void *status)
{
	trace_file_note_status(*(int *)status, true);
	finish_at_exit();
}

void recorder_checkpoint(void)
{
	seal_threads();
	observers_notify(TRACE_CHECKPOINT);
}

void recorder_note_exec(void *has_begun)
{
	recorder_checkpoint();
	trace_file_note_exec(*(bool *)has_begun);
}

void recorder_forked(void)
{
	clock_start();
	if (!prepared)
		return;
	trace_file_after_fork();
	trace_space_reset();
	threads_after_fork();
	summaries_after_fork();
	observers_notify(PROCESS_FORKED);
}

int recorder_begin_span(void)
{
	clock_start_span();
	pause_reset();
	coverage_forget_pause();
	trace_space_reset();
	threads_restart_streams();
	observers_notify(SPAN_STARTING);
	trace_file_renew();
	if (definition_begin()) {
		definitions_finish();
		idle_set(false);
		return 0;
	}
	int error = trace_file_error();
	recorder_release_trace();
	return error ? error : EIO;
}

void recorder_end_span(void)
{
	finish_trace();
	trace_file_end_span();
}

void recorder_abandon_span(void)
{
	seal_threads();
	trace_file_end_span();
}

void recorder_release_trace(void)
{
	while (threads_first_enrolled())
		thread_leave_trace(threads_first_enrolled());
	observers_notify(SPAN_ENDED);
	summaries_release();
	definitions_release();
	trace_file_release();
	memory_release_trace();
}
