/* Accounting for the whole of a run: the traced calls, and what is known of the rest. */
#ifndef DIAGTRACE_MODEL_RUN_TIME_H
#define DIAGTRACE_MODEL_RUN_TIME_H

#include "input/inputs.h"
#include "model/device_use.h"
#include "model/overlap/busy_time.h"

struct symbol_time {
	const char *name; /* mangled */
	uint64_t cpu_ns;
};

/* Time outside the traced calls, from samples. */
struct object_time {
	const char *path;
	uint64_t cpu_ns;
	uint64_t wall_ns;
	struct symbol_time *symbols; /* costliest first */
	size_t symbol_count;
};

/* The level-1 calls to one group of families, such as BLAS and LAPACK. */
struct library_time {
	const char *title;
	uint64_t calls;
	uint64_t ns;
	uint64_t mpi_ns; /* the part of that in MPI */
	uint64_t device_ns;
};

static inline uint64_t time_without_mpi(const struct library_time *library)
{
	return library->ns > library->mpi_ns ? library->ns - library->mpi_ns : 0;
}

/* All zeros is ready for run_time_add. Times are summed over processes, except `wall_ns`. */
struct run_time {
	uint64_t wall_ns;
	uint64_t lifetimes_ns;
	uint64_t launcher_ns; /* the part of that in which no traced process was alive */
	uint64_t cpu_ns;
	uint64_t cpu_wait_ns;
	bool knows_cpu_time;
	bool knows_cpu_wait;

	/* Of level-1 calls. The times leave out those that wait in the background. */
	uint64_t calls;
	uint64_t traced_ns;
	uint64_t device_ns;
	/* The part of `lifetimes_ns` that they cover. Where several threads of a process made calls
	 * it is an estimate, and less than `traced_ns` if they overlapped. */
	uint64_t covered_ns;
	uint64_t least_covered_ns; /* by the busiest thread of each process */
	bool has_overlap;
	struct library_time *libraries; /* costliest first, and without MPI itself */
	size_t library_count;

	/* MPI's share of `calls`; and of `traced_ns`, with what it took inside other calls. */
	uint64_t mpi_calls;
	uint64_t mpi_ns;
	uint64_t nested_mpi_ns; /* part of `mpi_ns` */

	struct device_use *devices; /* of each process in turn */
	size_t device_count;
	bool has_summed_device_time; /* in a summary, and so in none of those */

	bool has_native_samples;
	struct object_time *elsewhere; /* costliest first */
	size_t elsewhere_count;
	uint64_t elsewhere_wall_ns;

	/* Of the process, and the thread, whose calls are being read. */
	const struct thread_identity *thread;
	struct busy_time *busy;
	uint64_t thread_ns;
	uint64_t busiest_thread_ns;
};

/* A call_sink for a run_time. It expects all of one thread's calls before the next thread's. */
void run_time_add(void *context, struct call *call);

void run_time_finish(struct run_time *time, const struct inputs *inputs);
void run_time_release(struct run_time *time);

#endif
