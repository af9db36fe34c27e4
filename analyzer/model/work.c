#include "model/work.h"

#include <math.h>

const char *const metric_names[METRIC_COUNT] = {"calls", "flops", "time"};

double call_flops(const struct call *call)
{
	if (call->count == 0 || call->is_query)
		return 0;
	if (call->totals && call->totals->args_dropped)
		return NAN;
	double flops = routine_flops(call->function->routine, call->inputs);
	/* An illegal size makes nonsense of the formula, and the call does nothing. */
	return flops < 0 ? 0 : flops * (double)call->count;
}

void work_add_time(struct work *work, const struct call *call)
{
	work->host_ns += call->elapsed_ns;
	work->device_ns += call->device_ns;
	work->is_measured |= !call->is_logged;
}

double work_amount(const struct work *work, enum metric metric)
{
	if (metric != METRIC_TIME)
		return metric == METRIC_CALLS ? (double)work->calls : work->flops;
	uint64_t ns = cost_ns(work->host_ns, work->device_ns);
	return ns || work->is_measured || work->calls == 0 ? (double)ns : NAN;
}

/* _exit with a failing status counts too: a crash handler or MPI_Abort ends a process that way. */
static bool has_vanished(const struct process *process)
{
	return (process->fate == PROCESS_VANISHED && !process->called_exec) ||
	       (process->exited_at_once && process->exit_status != 0);
}

bool call_was_fatal(const struct call *call)
{
	return call->ending == ENDED_UNFINISHED && !call->function->routine->is_region &&
	       !call->is_logged && has_vanished(call->thread->process);
}

const char *why_run_is_partial(const struct inputs *inputs, bool has_fatal_call, bool succeeded)
{
	if (has_fatal_call)
		return "a process died in a call";
	if (inputs->unreadable_count > 0)
		return "some of its traces could not be read";
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		if (process->fate == PROCESS_RUNNING)
			return "a process is still running";
		if (process->incomplete || process->missed_calls > 0)
			return "a trace lacks some of its calls";
		/* A pool of forked workers may end them by a signal as a matter of course. */
		if (!succeeded && has_vanished(process) &&
		    (inputs->count == 1 || process->rank >= 0))
			return "a process was ended by a signal or _exit";
	}
	return NULL;
}
