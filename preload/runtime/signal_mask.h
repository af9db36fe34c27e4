/* A store to the trace can raise SIGBUS, which kills a thread that has it blocked. So if such a
 * thread makes many traced calls, we "open" its mask: we unblock SIGBUS without telling the
 * program. We block it again before the program can read its mask or pass it on, and whenever
 * someone sends the signal. */
#ifndef DIAGTRACE_RUNTIME_SIGNAL_MASK_H
#define DIAGTRACE_RUNTIME_SIGNAL_MASK_H

#include <signal.h>
#include <stdbool.h>

/* True while SIGBUS is unblocked on this thread though the program has blocked it. */
bool signal_mask_is_opened(void);

/* Unblocks SIGBUS. Gives false, and leaves it blocked, if one is pending. */
bool signal_mask_open(void);

/* Puts the program's mask back: now, or for the code that a handler has interrupted. */
void signal_mask_close(void);
void signal_mask_close_in(sigset_t *interrupted);

/* Call this before a siglongjmp. The mask that it restores may have been saved while open. */
void signal_mask_note_jump(const sigset_t *saved);

/* Like pthread_sigmask, but a raw system call. A sanitizer's wrapper would lead back to our own
 * hook of that function. */
void signal_mask_change(int how, const sigset_t *signals, sigset_t *earlier);

#endif
