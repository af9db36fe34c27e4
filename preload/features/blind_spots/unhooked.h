/* Finding numerical libraries that could not be hooked. */
#ifndef DIAGTRACE_FEATURES_BLIND_SPOTS_UNHOOKED_H
#define DIAGTRACE_FEATURES_BLIND_SPOTS_UNHOOKED_H

#include "runtime/elf_object.h"
#include "runtime/modules.h"

/* Both warn of what they find and note it in the trace. They need the critical section. */

/* Looks for a static library in an object. Once a process has a library to trace this is done at
 * each load, so that the note survives a kill. */
void blind_spots_examine(const struct elf_object *object, const struct module *module);

/* Looks, at exit, for libraries that were loaded with dlmopen or never hooked, and for static ones
 * not yet searched for. */
void blind_spots_report(void);

#endif
