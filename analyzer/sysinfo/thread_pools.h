/* The thread pools of a process's libraries, and the cores that they have to share. */
#ifndef DIAGTRACE_SYSINFO_THREAD_POOLS_H
#define DIAGTRACE_SYSINFO_THREAD_POOLS_H

#include "sysinfo/implementation.h"

struct thread_pool {
	const struct object_file *library;
	const struct implementation *implementation; /* or NULL */
	long threads;				     /* 0 if not known */
	bool is_openmp_build;
	bool is_assumed; /* `threads` is the default, which the program may have changed */
};

/* One for each installation of a CPU library that the process called. The caller frees them. */
struct thread_pool *thread_pools_of(const struct process *process, size_t *count);

/* The one with the most threads, or all zeros. */
struct thread_pool largest_thread_pool(const struct process *process);

/* One installation of OpenBLAS or MKL has several library files, all in one folder. */
bool is_one_installation(struct thread_pool a, struct thread_pool b);

/* These give NAME=VALUE, interned. The second makes idle threads sleep at once, or is NULL. */
const char *threads_setting(const struct thread_pool *pool, long threads);
const char *no_spinning_setting(const struct process *process, const struct thread_pool *pool);

struct core_limit {
	long cores;   /* rounded up, or 0 if not known */
	double quota; /* in cores, if a quota is what sets the limit; otherwise 0 */
};

struct core_limit core_limit_of(const struct process *process);

#endif
