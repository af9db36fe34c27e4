/* MPI_Abort. MPICH's launcher kills the rank that calls it along with the rest, so without this
 * nothing would tell which rank that was. */
#include "hook/libc_hooks.h"
#include "record/critical.h"
#include "record/recorder.h"
#include "record/trace_file.h"

enum {
	ABORT,
	END
};

/* A communicator is a pointer or an int, by implementation. */
typedef int abort_function(void *communicator, int status);

/* MPI_Abort is an alias of this, or calls it. */
static int replacement_abort(void *communicator, int status)
{
	if (trace_file_exists())
		critical_run_if_possible(recorder_exit_at_once, &status);
	return ((abort_function *)mpi_hooks[ABORT].original)(communicator, status);
}

struct libc_hook mpi_hooks[END + 1] = {
	[ABORT] = {.name = "PMPI_Abort", (void *)replacement_abort},
};
