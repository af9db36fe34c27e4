#include "base/mpi_call.h"

#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/call/call_draft.h"

#define THREAD_MULTIPLE 3 /* in both Open MPI and MPICH */

/* The standard reserves the prefixes, so a PMPI tool's functions count too. */
bool is_mpi_function(const char *symbol, const struct object_file *library)
{
	const char *sonames = catalog_text(catalog_find_family(MPI_FAMILY)->sonames);
	return has_prefix(symbol, "MPI_") || has_prefix(symbol, "PMPI_") ||
	       (library && matches_any_glob(sonames, library->soname));
}

/* -1 if it is not known. */
static int64_t input_of(const struct call *call, const char *name)
{
	if (call->totals && call->totals->args_dropped)
		return -1;
	struct value value = routine_input(call->function->routine, call->inputs, name);
	return value.kind == VALUE_SIGNED ? value.integer : -1;
}

static bool ends_job(const struct routine *routine)
{
	return strcmp(routine->name, "MPI_Finalize") == 0;
}

bool mpi_sends(const struct routine *routine)
{
	return routine_input_field(routine, "dest") != NULL;
}

bool mpi_is_collective(const struct routine *routine)
{
	return routine_joins_job(routine) || ends_job(routine) ||
	       (routine_input_field(routine, "comm_size") &&
		!routine_input_field(routine, "source") && !mpi_sends(routine));
}

uint64_t mpi_communicator_size(const struct call *call)
{
	int64_t size = input_of(call, "comm_size");
	return size > 0 ? (uint64_t)size : ends_job(call->function->routine) ? UINT64_MAX : 0;
}

/* MPI_Init has no such argument, and asks for a single thread. */
bool mpi_threads_take_turns(const struct call *call)
{
	return input_of(call, "required") < THREAD_MULTIPLE;
}
