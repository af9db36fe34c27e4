/* The one lock round everything that the preload does beyond writing a call. While it is held,
 * signals and cancellation wait, so a handler may call BLAS at any instant; on release errno is as
 * it was. A thread may take it again. */
#ifndef DIAGTRACE_CRITICAL_H
#define DIAGTRACE_CRITICAL_H

#include <signal.h>

void critical_enter(void);
void critical_leave(void);

/* The same shelter without the lock, for work on what is the thread's own. */
struct interruptions {
	sigset_t signals;
	int cancel_state;
	int cancel_type;
	int saved_errno;
};

void interruptions_hold(struct interruptions *earlier);
void interruptions_restore(const struct interruptions *earlier);

#endif
