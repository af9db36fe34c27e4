/* Functions such as MPI_Test, which a program calls in a loop until something has happened. Once a
 * site has made a few such calls, the rest are counted at any level. Each is timed, since a sample
 * would miss the rare one that moves a message. The x86-64 assembly handles the usual call by
 * itself. */
#ifndef DIAGTRACE_RECORD_COUNTING_POLLS_H
#define DIAGTRACE_RECORD_COUNTING_POLLS_H

#include "record/thread.h"

/* These two need the thread to be marked busy. The first gives true if it has counted the call,
 * whose return must then be passed to the second. Otherwise the call is to be recorded. */
bool poll_enter(struct thread *self, const struct saved_call *saved, uint32_t level);
void poll_leave(struct thread *self, const struct saved_call *saved, uint64_t now);

#endif
