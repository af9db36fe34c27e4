/* MPI_Abort. MPICH's launcher kills the rank that calls it along with the rest, so without this
 * nothing would tell which rank that was. */
#ifndef DIAGTRACE_HOOK_LIBC_MPI_HOOKS_H
#define DIAGTRACE_HOOK_LIBC_MPI_HOOKS_H

#include "runtime/elf_object.h"

/* Does nothing unless the object is an MPI library. Says whether it has redirected anything. */
bool mpi_hooks_install(const struct elf_object *object);

/* Says whether the object is one of MPI's own libraries, or a PMPI tool. */
bool is_mpi_wrapper(const struct elf_object *object);

#endif
