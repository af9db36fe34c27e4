/* The program's named regions. Each is recorded as a call to a function of its own. */
#ifndef DIAGTRACE_RECORD_REGIONS_H
#define DIAGTRACE_RECORD_REGIONS_H

#include "record/thread.h"

#define LONGEST_REGION_NAME 255

/* These need the thread to be busy. A region that is not recorded is still matched with its end. */
bool region_push(struct thread *self, const char *name, uintptr_t return_address);

/* Fails unless the innermost open thing is a region. */
bool region_pop(struct thread *self);

#endif
