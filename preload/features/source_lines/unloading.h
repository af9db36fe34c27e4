/* An interpreter that was loaded by dlopen may be unloaded again, while other threads make calls.
 * This holds dlclose back until they have finished reading it. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_UNLOADING_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_UNLOADING_H

#include "runtime/elf_object.h"

/* Gives false if the unloading of this object cannot be noticed. One object is watched at a time.
 * It needs the critical section. */
bool unloading_watch(const struct elf_object *object);

bool unloading_has_happened(void);

/* If the first gives true, the object stays until the second is called. */
bool unloading_hold(void);
void unloading_release(void);

void unloading_after_fork(void);

#endif
