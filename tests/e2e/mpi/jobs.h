/* Running this area's programs under either MPI, on this host alone. */
#ifndef DIAGTRACE_TEST_MPI_JOBS_H
#define DIAGTRACE_TEST_MPI_JOBS_H

#include "support/analyzer.h"
#include "support/installed.h"

#define FOR_EACH_MPI(mpi) \
	for (const char *const *each_ = LIST("openmpi", "mpich"), *(mpi); ((mpi) = *each_); each_++)

/* The launcher's words, up to the program's name. */
const char *const *mpi_launcher(const char *mpi, int ranks);

const char *mpi_program(const char *mpi, const char *name);

/* A traced job that starts in a folder named after the MPI. */
struct command mpi_job(const char *mpi, int ranks, const char *const *words);

const cJSON *findings_of_kind(const char *input, const char *kind);

#endif
