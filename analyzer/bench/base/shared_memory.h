/* Memory that has the same address and contents in the processes forked after it was made. */
#ifndef DIAGTRACE_BENCH_BASE_SHARED_MEMORY_H
#define DIAGTRACE_BENCH_BASE_SHARED_MEMORY_H

#include <sys/types.h>

void *allocate_shared(size_t size);

/* Interns a text in shared memory, so that a child can pass it to its parent as a pointer. Gives
 * NULL for NULL, or if the pool is full. The parent must call it once before it forks. There is no
 * lock, so only one process may call it at a time. */
const char *share_text(const char *text);

/* As fork, but the child is killed when its parent ends. */
pid_t fork_dependent(void);

#endif
