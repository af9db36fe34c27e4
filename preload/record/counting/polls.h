/* Functions such as MPI_Test, which a program calls in a loop until something has happened. Once a
 * site has made a few such calls, the rest are counted at any level. Most are then forwarded with
 * no return through the recorder, and one is timed now and then. The x86-64 assembly counts the
 * usual call by itself. */
#ifndef DIAGTRACE_RECORD_COUNTING_POLLS_H
#define DIAGTRACE_RECORD_COUNTING_POLLS_H

#include "record/thread.h"

enum poll_handling {
	POLL_RECORDED,
	POLL_COUNTED,
	POLL_TIMED, /* it is counted, and its return must be passed to poll_leave */
};

/* These two need the thread to be marked busy. */
enum poll_handling poll_enter(struct thread *self, const struct saved_call *saved, uint32_t level);
void poll_leave(struct thread *self, const struct saved_call *saved, uint64_t now);

#endif
