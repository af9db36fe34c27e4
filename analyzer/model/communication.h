/* Which MPI calls hold up their rank. */
#ifndef DIAGTRACE_MODEL_COMMUNICATION_H
#define DIAGTRACE_MODEL_COMMUNICATION_H

#include "base/mpi_call.h"
#include "base/process.h"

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
