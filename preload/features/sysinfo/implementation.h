/* Telling from its symbols and constants which BLAS a file is. Some cannot be asked for a
 * version. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_IMPLEMENTATION_H
#define DIAGTRACE_FEATURES_SYSINFO_IMPLEMENTATION_H

#include "features/sysinfo/library_info.h"
#include "runtime/elf_object.h"

/* Sets the library's `implementation` and `is_serial`. */
void recognise_implementation(const struct elf_object *object, struct library_info *library);

#endif
