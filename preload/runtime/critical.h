/* The critical section: one lock round everything that the preload does, apart from recording a
 * call. Signals and cancellation are held off inside it, so a signal handler that calls BLAS cannot
 * deadlock on it. Leaving restores errno. A thread may enter it recursively. */
#ifndef DIAGTRACE_RUNTIME_CRITICAL_H
#define DIAGTRACE_RUNTIME_CRITICAL_H

#include "runtime/interruptions.h"

void critical_enter(void);
void critical_leave(void);
bool critical_is_held(void); /* by this thread */

/* Enters, does the work on a spare stack, and leaves. */
void critical_run(void (*work)(void *context), void *context);

/* The same, but it skips the work if the lock is not free within a second. It is for exits from
 * signal handlers: the lock's holder may be waiting for something that the handler interrupted,
 * such as malloc. */
void critical_run_if_possible(void (*work)(void *context), void *context);

#endif
