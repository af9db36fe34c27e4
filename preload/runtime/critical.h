/* The one lock round everything that the preload does beyond writing a call. While it is held,
 * signals and cancellation wait, so a handler may call BLAS at any instant; on release errno is as
 * it was. A thread may take it again. */
#ifndef DIAGTRACE_RUNTIME_CRITICAL_H
#define DIAGTRACE_RUNTIME_CRITICAL_H

#include "runtime/interruptions.h"

void critical_enter(void);
void critical_leave(void);

/* Enters, does the work on a spare stack, and leaves. */
void critical_run(void (*work)(void *context), void *context);

/* The same, but it gives up if the lock does not come free soon. The lock's holder may be waiting
 * for something that a signal handler on this thread has interrupted, such as malloc. */
void critical_run_if_possible(void (*work)(void *context), void *context);

#endif
