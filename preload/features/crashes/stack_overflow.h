/* Noting that a thread ran off the end of its stack inside a traced call. */
#ifndef DIAGTRACE_FEATURES_CRASHES_STACK_OVERFLOW_H
#define DIAGTRACE_FEATURES_CRASHES_STACK_OVERFLOW_H

#include <stdbool.h>
#include <stdint.h>

/* Watches this thread if it has little stack left below `position`, and says whether it does. A
 * program with ample stacks thus gets no handler. */
bool watch_stack_if_short(uintptr_t position);

#endif
