/* The builtins with which state rules read MPI's handles. Open MPI's are pointers and MPICH's are
 * ints. For any other implementation, every value is unknown. */
#ifndef DIAGTRACE_FEATURES_MPI_HANDLES_H
#define DIAGTRACE_FEATURES_MPI_HANDLES_H

#include "features/state/rule_value.h"

/* These two give a handle, from the word that it was passed in and from its address. */
builtin_function mpi_handle;
builtin_function mpi_handle_at;

/* These two ask the library about a handle that it has just returned. */
builtin_function mpi_comm_made;
builtin_function mpi_type_made;

/* It takes the word that a datatype was passed in. */
builtin_function mpi_type_size;

builtin_function mpi_in_place;

/* Whether a collective's `root` is a rank, MPI_ROOT or MPI_PROC_NULL. */
builtin_function mpi_root_kind;

#endif
