/* Telling time in MPI from numerical work, wherever in the nesting it lies. */
#ifndef DIAGTRACE_MODEL_COMMUNICATION_H
#define DIAGTRACE_MODEL_COMMUNICATION_H

#include "common/call/call.h"

static inline bool call_communicates(const struct call *call)
{
	const struct catalog_function *function = call->function->routine->catalog;
	return function && catalog_family_of(function)->communicates;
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

#endif
