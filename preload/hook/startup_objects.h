/* Telling the objects that the program started with from those that it opened later. */
#ifndef DIAGTRACE_HOOK_STARTUP_OBJECTS_H
#define DIAGTRACE_HOOK_STARTUP_OBJECTS_H

#include "runtime/elf_object.h"

/* The loader lists them first, so this gives their number. If the object at `own_index` is one of
 * them, the program has not yet run, and it gives `count`. */
size_t count_startup_objects(struct elf_object *objects, size_t count, size_t own_index);

#endif
