/* A thread whose calls are kept as totals. It writes the usual records, to one half of a window,
 * and when that is full adds them up and turns to the other half. */
#ifndef DIAGTRACE_SUMMARY_H
#define DIAGTRACE_SUMMARY_H

#include "record/thread.h"

/* Leaves the cursor in an empty half, after the calls in flight; or else the thread has no room. */
void summary_turn(struct thread *self);

/* The rest need the critical section. */

/* Before the first turn. The thread has no chunk open. */
bool summary_adopt(struct thread *self);

void summary_flush(struct thread *self);
void summary_release(struct thread *self);

/* Other threads may be recording meanwhile. */
void summaries_seal(void);

void summaries_forget(void);

#endif
