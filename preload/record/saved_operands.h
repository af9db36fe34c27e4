/* What the recorder does for a function that DIAGTRACE_CAPTURE or DIAGTRACE_CHECK covers. The
 * thread is marked busy throughout. */
#ifndef DIAGTRACE_SAVED_OPERANDS_H
#define DIAGTRACE_SAVED_OPERANDS_H

#include "record/thread.h"

/* Before the entry is recorded, so that the call's time has none of the copying. `frame` is about
 * to be pushed. */
void operands_before_entry(struct thread *self, const struct frame *frame);
void operands_after_entry(struct thread *self);

/* While the call is still the innermost. */
void operands_before_return(struct thread *self, const struct saved_call *saved);

#endif
