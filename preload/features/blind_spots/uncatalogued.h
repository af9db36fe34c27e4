/* Finding the functions that a process imports from a library that the catalog covers in part,
 * and that the catalog lacks. */
#ifndef DIAGTRACE_FEATURES_BLIND_SPOTS_UNCATALOGUED_H
#define DIAGTRACE_FEATURES_BLIND_SPOTS_UNCATALOGUED_H

#include "runtime/elf_object.h"

/* Warns of such imports and notes them in the trace. This is done at each load, so that the note
 * survives a kill. The objects from `first_new` on have been loaded since the last call. Needs the
 * critical section. */
void note_uncatalogued_imports(struct elf_object *objects, size_t first_new, size_t count);

#endif
