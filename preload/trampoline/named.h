/* The trampoline for the functions that DIAGTRACE_FUNCTIONS names. */
#ifndef DIAGTRACE_TRAMPOLINE_NAMED_H
#define DIAGTRACE_TRAMPOLINE_NAMED_H

#include <stdint.h>

/* Gives its address. */
uintptr_t named_trampoline_prepare(void);

#endif
