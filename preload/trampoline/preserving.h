/* The trampoline for patched functions, which only x86-64 has. */
#ifndef DIAGTRACE_TRAMPOLINE_PRESERVING_H
#define DIAGTRACE_TRAMPOLINE_PRESERVING_H

#include "record/hook.h"

#include <stdbool.h>
#include <stdint.h>

/* The address to jump to, after pushing %rbp and then the hook. Needs the critical section. */
uintptr_t preserving_trampoline(void);

/* Code that calls the hook as a patch would, for measuring what that costs. There is only one. */
uintptr_t model_stub_for(struct hook *hook);

bool has_shadow_stack(void);

#endif
