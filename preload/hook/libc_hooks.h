/* The few libc functions that would notice thunks or bypass the trampoline. They are redirected as
 * libraries are, not exported, which RTLD_DEEPBIND would bypass; and only once a library is hooked.
 */
#ifndef DIAGTRACE_LIBC_HOOKS_H
#define DIAGTRACE_LIBC_HOOKS_H

#include "hook/elf_object.h"

/* Does nothing unless the object is part of libc. */
void libc_hooks_install(const struct elf_object *object);

/* What stands in for the libc function at this address, or 0. */
uintptr_t libc_replacement_for(uintptr_t address);

/* Points each of the object's functions at its replacement, unless that is 0. */
void redirect_symbols(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t));

#endif
