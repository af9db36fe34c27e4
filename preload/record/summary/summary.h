/* A thread whose calls are kept as totals. It writes the usual records, to one half of a buffer,
 * and when that is full adds them up and goes on in the other half. */
#ifndef DIAGTRACE_RECORD_SUMMARY_SUMMARY_H
#define DIAGTRACE_RECORD_SUMMARY_SUMMARY_H

#include "record/thread.h"

/* Leaves the cursor in an empty half, after the calls in flight; or else the thread has no room. */
void summary_flush_buffer(struct thread *self);

/* The rest need the critical section. */

/* Before the first flush. The thread has no chunk open. */
bool summary_adopt(struct thread *self);

void summary_publish(struct thread *self);
void summary_release(struct thread *self);

/* Other threads may be recording meanwhile. */
void summaries_seal(void);

void summaries_after_fork(void);

#endif
