/* Repairing the pointers that the loader bound before their functions were hooked. */
#ifndef DIAGTRACE_HOOK_SLOTS_H
#define DIAGTRACE_HOOK_SLOTS_H

#include "runtime/elf_object.h"

void slots_repair(const struct elf_object *object);

#endif
