/* The threads that a BLAS or OpenMP has started, and how long they were awake. */
#ifndef DIAGTRACE_HOOK_POOL_THREADS_H
#define DIAGTRACE_HOOK_POOL_THREADS_H

#include "common/probe/thread_waits.h"

/* Called by a new thread. It does nothing unless the routine is a BLAS's or OpenMP's. */
void pool_threads_join(uintptr_t start_routine);

/* The same for a thread that started before we were loaded. Its time counts from this reading. */
void pool_threads_adopt(const struct thread_wait *reading, uintptr_t start_routine);

struct pool_use {
	uint64_t threads;  /* that have been seen */
	uint64_t awake_ns; /* on a core or waiting for one, summed over the threads */
};

/* Goes by a fresh reading of the process's threads. OpenMP's are left out if the program uses them
 * too. These need the critical section. */
struct pool_use pool_threads_use(struct thread_waits *waits);
void pool_threads_start_span(struct thread_waits *waits);
void pool_threads_after_fork(void);

#endif
