/* Recording the facts of common/format/thread_use.h. These need the critical section. */
#ifndef DIAGTRACE_FEATURES_CPU_TIME_THREAD_USE_H
#define DIAGTRACE_FEATURES_CPU_TIME_THREAD_USE_H

#include "common/probe/thread_waits.h"

/* Call it after each update of `waits`. */
void thread_use_update(struct thread_waits *waits, uint64_t cpu_ns);

void thread_use_write(void);
void thread_use_after_fork(void);
void thread_use_start_span(struct thread_waits *waits);

#endif
