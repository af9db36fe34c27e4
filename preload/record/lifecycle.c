/* What the recorder does when a process starts to record, forks and exits. */
#include "record/recorder.h"

#include "record/clock.h"
#include "record/coverage.h"
#include "record/critical.h"
#include "record/definitions.h"
#include "record/device_work.h"
#include "record/live.h"
#include "record/pause.h"
#include "record/run.h"
#include "record/snapshot.h"
#include "record/summary.h"
#include "record/thread_counts.h"
#include "record/trace_space.h"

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

bool recorder_prepare(void)
{
	if (prepared)
		return true;
	clock_choose();
	prepared = trace_file_prepare() && trace_space_prepare() && threads_prepare();
	if (prepared)
		on_exit(note_status, NULL);
	return prepared;
}

/* A call in flight on the thread that exits has ended the process; one on another has not. */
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
	note_exit_thread();
	coverage_check_pause();
	thread_counts_finish();
	trace_file_note_exit();
	definitions_finish();
	threads_seal_all();
	device_work_finish();
}

void recorder_exit(void)
{
	if (!prepared)
		return;
	pause_check_handler();
	live_write_profile(true);
	finish_trace();
}

void recorder_exit_at_once(void *status)
{
	trace_file_note_status(*(int *)status, true);
	finish_trace();
}

void recorder_forked(void)
{
	clock_start();
	if (!prepared)
		return;
	trace_file_forget();
	trace_space_forget();
	threads_forget();
	summaries_forget();
	live_forget();
	operand_choice_forget();
	snapshots_forget();
	thread_counts_forget();
}
