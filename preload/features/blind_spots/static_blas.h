/* Finding a BLAS or another traced library that is linked into a file, where no hook can reach it.
 */
#ifndef DIAGTRACE_FEATURES_BLIND_SPOTS_STATIC_BLAS_H
#define DIAGTRACE_FEATURES_BLIND_SPOTS_STATIC_BLAS_H

#include "runtime/elf_object.h"

/* `path` is the file that the object was loaded from. Needs the critical section. */
bool has_static_library(const struct elf_object *object, const char *path);

#endif
