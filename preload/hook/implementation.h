/* Telling from its contents which BLAS a file is, for those that cannot be asked for a version. */
#ifndef DIAGTRACE_IMPLEMENTATION_H
#define DIAGTRACE_IMPLEMENTATION_H

#include "hook/elf_object.h"
#include "record/modules.h"

/* Sets the module's `implementation` and `is_serial`. */
void recognise_implementation(const struct elf_object *object, struct module *module);

#endif
