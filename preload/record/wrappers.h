/* Libraries that only pass the program's MPI calls on: the Fortran and C++ bindings, and PMPI
 * tools. A call that comes through them is given the site of the code that called them. */
#ifndef DIAGTRACE_RECORD_WRAPPERS_H
#define DIAGTRACE_RECORD_WRAPPERS_H

#include "arch/machine.h"
#include "runtime/modules.h"

/* The module's unwind index must have been noted. It needs the critical section. */
void wrappers_add(const struct module *module);

/* Gives the call's own return address if that is in no wrapper, or cannot be followed. */
uintptr_t return_address_beyond_wrappers(const struct saved_call *saved);

#endif
