/* Telling MPI calls from numerical work, and the kinds of MPI call from each other. */
#ifndef DIAGTRACE_BASE_MPI_CALL_H
#define DIAGTRACE_BASE_MPI_CALL_H

#include "common/call/call.h"

#include <string.h>

#define MPI_FAMILY "mpi"

/* An MPI function that DIAGTRACE_FUNCTIONS named has the family, but no entry in the catalog. */
static inline bool routine_communicates(const struct routine *routine)
{
	return routine->catalog ? catalog_family_of(routine->catalog)->communicates
				: routine->family && strcmp(routine->family, MPI_FAMILY) == 0;
}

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

static inline bool routine_joins_job(const struct routine *routine)
{
	return routine->catalog && routine->catalog->flags & CATALOG_JOINS_JOB;
}

/* Whether an exported function that the catalog lacks is MPI's. The library may be NULL. */
bool is_mpi_function(const char *symbol, const struct object_file *library);

/* Whether every rank of a communicator must call it. Those that start and end the job count. */
bool mpi_is_collective(const struct routine *routine);

bool mpi_sends(const struct routine *routine);

/* 0 if it is not known, and UINT64_MAX for MPI_Finalize, which involves the whole job. */
uint64_t mpi_communicator_size(const struct call *call);

/* For a call that joins the job: whether it promises that no two threads will be in MPI at once. */
bool mpi_threads_take_turns(const struct call *call);

#endif
