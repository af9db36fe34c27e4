/* Repairing the pointers that the loader bound before their functions were hooked. */
#ifndef DIAGTRACE_HOOK_SLOTS_H
#define DIAGTRACE_HOOK_SLOTS_H

#include "runtime/elf_object.h"

void slots_repair(const struct elf_object *object);

/* Stores in each slot the replacement for its address, unless that is 0. In an object that has
 * already run, its variables count as slots. */
void slots_redirect(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t));

#endif
