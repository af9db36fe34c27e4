/* A store to the trace can raise SIGBUS, and that kills a thread which blocks it. A thread that
 * blocks it and makes many calls therefore has it unblocked behind the program's back. It is
 * blocked again before the program can see or pass on its mask, and when someone sends one. */
#ifndef DIAGTRACE_RUNTIME_SIGNAL_MASK_H
#define DIAGTRACE_RUNTIME_SIGNAL_MASK_H

#include <signal.h>
#include <stdbool.h>

/* True while SIGBUS is unblocked on this thread though the program has blocked it. */
bool signal_mask_is_opened(void);

/* For a thread that blocks SIGBUS. Gives false if one is pending, which keeps it blocked. */
bool signal_mask_open(void);

/* Puts the program's mask back: now, or for the code that a handler has interrupted. */
void signal_mask_close(void);
void signal_mask_close_in(sigset_t *interrupted);

/* Before a jump to a saved mask, which may be one that was saved while it was opened. */
void signal_mask_note_jump(const sigset_t *saved);

/* As pthread_sigmask, but past any wrapper, such as a sanitizer's, which would lead to our hook. */
void signal_mask_change(int how, const sigset_t *signals, sigset_t *earlier);

#endif
