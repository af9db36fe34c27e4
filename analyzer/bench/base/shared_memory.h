/* Memory that has the same address and contents in the processes forked after it was made. */
#ifndef DIAGTRACE_BENCH_BASE_SHARED_MEMORY_H
#define DIAGTRACE_BENCH_BASE_SHARED_MEMORY_H

#include <sys/types.h>

void *allocate_shared(size_t size);

/* A copy that the parent can read, with equal texts at one address. NULL for NULL, and once a
 * great many have been kept. The parent must call it first, and one process at a time. */
const char *share_text(const char *text);

/* As fork, but the child is killed when its parent ends. */
pid_t fork_dependent(void);

#endif
