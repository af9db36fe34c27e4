/* Keeping signals and cancellation from interrupting the preload's own work. */
#ifndef DIAGTRACE_RUNTIME_INTERRUPTIONS_H
#define DIAGTRACE_RUNTIME_INTERRUPTIONS_H

#include <signal.h>
#include <stdbool.h>

/* The thread's state from before it was held. */
struct interruptions {
	sigset_t signals;
	int cancel_state;
	int cancel_type;
	int saved_errno;
	bool was_held;
};

/* Restoring also puts errno back. */
void interruptions_hold(struct interruptions *earlier);
void interruptions_restore(const struct interruptions *earlier);

/* A fault kills a thread that blocks SIGBUS. So once our handler for it is installed, call this,
 * and interruptions_hold will leave that one signal unblocked. */
void interruptions_admit_bus_errors(void);

/* For the SIGBUS handler, when the signal was sent and is not a fault. If interruptions are held,
 * this saves the signal for interruptions_restore to send again, and gives true. `mask` is that of
 * the interrupted code. */
bool interruptions_defer(const siginfo_t *info, const sigset_t *mask);

/* Sends a signal that has arrived once more, with its sender's details. */
void signal_send_again(const siginfo_t *info, bool to_this_thread);

#endif
