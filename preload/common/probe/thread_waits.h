/* Adding up the time that a process's threads have spent waiting for a core. The kernel keeps it
 * for each thread, and forgets it when the thread ends. This uses no heap. */
#ifndef DIAGTRACE_COMMON_PROBE_THREAD_WAITS_H
#define DIAGTRACE_COMMON_PROBE_THREAD_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#define MOST_WAITING_THREADS 4096

/* All zeros is ready for use. */
struct thread_waits {
	uint64_t total_ns;
	bool is_known;
	uint32_t count;
	/* `lists[latest]` has each thread's figure as of the last update, which fills the other. */
	uint32_t latest;
	struct thread_wait {
		uint64_t tid;
		uint64_t ns;
		uint64_t cpu_ns;
	} lists[2][MOST_WAITING_THREADS];
};

/* Adds what the threads in a folder such as /proc/self/task have waited since the last update. It
 * opens two descriptors at once. */
bool thread_waits_update(struct thread_waits *waits, const char *task_folder);

/* The same for the calling thread alone, which has this id. */
void thread_waits_update_own(struct thread_waits *waits, uint64_t tid);

/* NULL if the last update did not see the thread. Threads keep their order, so a search for several
 * is short if they share `expected`, which starts as 0. */
struct thread_wait *thread_waits_find(struct thread_waits *waits, uint64_t tid, uint32_t *expected);

#endif
