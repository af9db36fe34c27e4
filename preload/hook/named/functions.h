/* Hooking the exported functions that DIAGTRACE_FUNCTIONS names. */
#ifndef DIAGTRACE_HOOK_NAMED_FUNCTIONS_H
#define DIAGTRACE_HOOK_NAMED_FUNCTIONS_H

#include "runtime/elf_object.h"

/* Points the object's symbols at thunks, and repairs the slots of the `count` objects that were
 * loaded with it. Symbols that other hooks have taken are left to them, so this comes after those.
 * It needs the critical section, and may be repeated. */
void named_functions_hook(const struct elf_object *object, struct elf_object *loaded, size_t count,
			  const struct elf_object *preload);

/* As hooked_symbol_containing, for these functions. */
const Elf64_Sym *named_symbol_containing(uintptr_t address, const char **name, uintptr_t *start);

#endif
