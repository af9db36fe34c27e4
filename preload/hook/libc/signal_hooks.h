/* Keeps the handler of SIGBUS in place and able to run, out of the program's sight. */
#ifndef DIAGTRACE_HOOK_LIBC_SIGNAL_HOOKS_H
#define DIAGTRACE_HOOK_LIBC_SIGNAL_HOOKS_H

#include "runtime/elf_object.h"

/* After libc's functions have been found, and before they are redirected. */
bool signal_hooks_start(void);

/* An object with a sigaction of its own, as a sanitizer has, may have saved the addresses of libc's
 * functions before they were redirected. This replaces them in its data. */
void signal_hooks_repair_wrapper(const struct elf_object *object);

#endif
