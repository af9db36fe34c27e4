/* How long each library's calls ran under each of its thread counts.
 *
 * A program can change the count in many ways, so the library is asked. Asking at every call would
 * slow them all, so each thread asks at the first return after a short interval. A call longer than
 * the interval is timed exactly, and shorter ones are sampled. */
#ifndef DIAGTRACE_THREAD_COUNTS_H
#define DIAGTRACE_THREAD_COUNTS_H

#include "record/modules.h"
#include "record/thread.h"

/* Takes the sample that was `due`, and gives the time of the next. The call that returned at `now`
 * has just left the thread's stack. */
uint64_t thread_counts_sample(const struct thread *self, uint64_t due, uint64_t now);

/* Asks the library, if it can be asked, and lists the answer with no time. */
void thread_counts_ask(struct module *module);

/* These need the critical section. */
void thread_counts_finish(void);
void thread_counts_forget(void);

#endif
