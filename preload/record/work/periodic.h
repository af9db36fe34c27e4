/* What a thread does once its `slow_path_due` has passed. It must be marked busy. */
#ifndef DIAGTRACE_RECORD_WORK_PERIODIC_H
#define DIAGTRACE_RECORD_WORK_PERIODIC_H

#include "record/work/busy.h"

/* Writes out buffered records if that is due, and sets `slow_path_due` again. */
RARE void periodic_flush(struct thread *self, uint64_t now);

/* The same, after letting the observers sample the thread. */
RARE void periodic_work_after_return(struct thread *self, uint64_t now);

#endif
