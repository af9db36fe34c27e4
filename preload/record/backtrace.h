/* DIAGTRACE_BACKTRACE: the program's stack at each of its own calls. */
#ifndef DIAGTRACE_BACKTRACE_H
#define DIAGTRACE_BACKTRACE_H

#include "record/thread.h"

/* Fills in return addresses, innermost first, and gives their number. NULL until it is loaded. */
extern int (*backtrace_unwinder)(void **addresses, int most);

/* Just before the entry of a call at level 1 is recorded. */
void backtrace_record(struct thread *self, uintptr_t return_address);

#endif
