/* The trampoline for patched functions, which only x86-64 has. */
#ifndef DIAGTRACE_TRAMPOLINE_PRESERVING_H
#define DIAGTRACE_TRAMPOLINE_PRESERVING_H

#include <stdbool.h>
#include <stdint.h>

/* The address to jump to, after pushing %rbp and then the hook. Needs the critical section. */
uintptr_t preserving_trampoline(void);

bool has_shadow_stack(void);

#endif
