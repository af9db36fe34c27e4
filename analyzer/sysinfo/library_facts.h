/* What a process recorded of a library that it called. */
#ifndef DIAGTRACE_SYSINFO_LIBRARY_FACTS_H
#define DIAGTRACE_SYSINFO_LIBRARY_FACTS_H

#include "base/process.h"
#include "common/base/hash_table.h"

/* NULL if there is none, or if it could be about another file with the same soname. It goes through
 * all the functions of the process, so ask once for each library. */
const struct fact *library_fact(const struct process *process, const char *section,
				const struct object_file *library);

/* The time of a library's calls under each thread count. All zeros is empty. */
struct thread_times {
	struct thread_time {
		long threads;
		uint64_t ns;
	} * *items;
	size_t count;
	struct hash_table by_threads;
};

void thread_times_add(struct thread_times *times, const struct process *process,
		      const struct object_file *library);

/* The count with the most time, or 0 if none is known. */
long thread_times_usual(const struct thread_times *times);

/* Puts the lowest count first. */
void thread_times_sort(struct thread_times *times);

void thread_times_free(struct thread_times *times);

#endif
