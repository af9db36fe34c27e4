/* Repairing the pointers that the loader bound before their functions were hooked. */
#ifndef DIAGTRACE_SLOTS_H
#define DIAGTRACE_SLOTS_H

#include "runtime/elf_object.h"

void slots_repair(const struct elf_object *object);

#endif
