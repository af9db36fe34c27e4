/* Replacing the addresses of functions that a running object has saved in its variables. Julia and
 * MKL keep dlsym's answers there. */
#ifndef DIAGTRACE_HOOK_SAVED_POINTERS_H
#define DIAGTRACE_HOOK_SAVED_POINTERS_H

#include "runtime/elf_object.h"

/* Stores in each word the replacement for its value, unless that is 0. It needs the critical
 * section. */
void saved_pointers_redirect(const struct elf_object *object,
			     uintptr_t (*replacement_for)(uintptr_t));

#endif
