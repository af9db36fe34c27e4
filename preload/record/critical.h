/* The one lock round everything that the preload does off the fast path. While it is held, signals
 * and cancellation wait, so a handler may call BLAS at any instant; on release errno is as it was.
 * A thread may take it again. */
#ifndef DIAGTRACE_CRITICAL_H
#define DIAGTRACE_CRITICAL_H

void critical_enter(void);
void critical_leave(void);

#endif
