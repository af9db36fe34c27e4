/* Telling time in MPI from numerical work, wherever in the nesting it lies. */
#ifndef DIAGTRACE_MODEL_COMMUNICATION_H
#define DIAGTRACE_MODEL_COMMUNICATION_H

#include "base/mpi_call.h"
#include "base/process.h"

static inline bool call_communicates(const struct call *call)
{
	return routine_communicates(call->function->routine);
}

/* The times of these calls add up to a thread's time in MPI. A worker's calls are left out, since
 * they run beside their caller. */
static inline bool is_outermost_communication(const struct call *call)
{
	if (!call_communicates(call) || call->is_on_worker)
		return false;
	for (const struct call *caller = call->caller; caller; caller = caller->caller)
		if (call_communicates(caller))
			return false;
	return true;
}

/* Whether it is an MPI call that does not hold up its rank, as in a thread that listens for
 * messages. Threads that must take turns can listen only by polling. */
static inline bool waits_in_background(const struct call *call)
{
	if (call->is_logged || !call_communicates(call))
		return false;
	const struct process *process = call->thread->process;
	const struct catalog_function *function = call->function->routine->catalog;
	return process->lead_thread && call->thread != process->lead_thread &&
	       (!process->threads_take_turns || (function && function->flags & CATALOG_POLLS));
}

#endif
