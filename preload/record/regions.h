/* The program's named regions. Each is recorded as a call to a function of its own. */
#ifndef DIAGTRACE_RECORD_REGIONS_H
#define DIAGTRACE_RECORD_REGIONS_H

#include "record/thread.h"

#define LONGEST_REGION_NAME 255

/* The thread must be marked busy. A region that cannot be recorded is still counted, so that its
 * end does not close another. */
bool region_push(struct thread *self, const char *name, uintptr_t return_address);

/* Fails if nothing is open, or if the innermost frame is a call. */
bool region_pop(struct thread *self);

#endif
