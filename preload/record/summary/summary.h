/* Summary mode, in which a thread's calls are kept only as totals. The thread writes the usual
 * records to one half of a double buffer. When that is full it flushes: it adds the records to the
 * totals, and goes on in the other half. */
#ifndef DIAGTRACE_RECORD_SUMMARY_SUMMARY_H
#define DIAGTRACE_RECORD_SUMMARY_SUMMARY_H

#include "record/thread.h"

/* Leaves the thread's cursor in the other half, after its open calls. On failure the thread's
 * `limit` is NULL. */
void summary_flush_buffer(struct thread *self);

/* The stream of its totals, which it may share with threads that have ended. */
uint32_t summary_stream(const struct thread *self);

/* The rest need the critical section. */

/* Puts a thread in summary mode. It must have no chunk open, and must flush next. */
bool summary_adopt(struct thread *self);

void summary_publish(struct thread *self);
void summary_release(struct thread *self);

/* Other threads may be recording meanwhile. */
void summaries_seal(void);

/* At the end of a span. The first keeps the thread's open calls in the file as they are. */
void summary_leave(struct thread *thread);
void summaries_release(void);

void summaries_after_fork(void);

#endif
