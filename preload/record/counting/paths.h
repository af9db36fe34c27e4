/* A thread's tree of call paths, and the places from which each is reached. The assembly reads
 * these structures too. */
#ifndef DIAGTRACE_RECORD_COUNTING_PATHS_H
#define DIAGTRACE_RECORD_COUNTING_PATHS_H

#include "common/format/trace_encoding.h"
#include "record/thread.h"

#define PATH_TABLE_BITS 12
#define PATH_TABLE_SIZE (1U << PATH_TABLE_BITS)
#define MOST_COUNTER_CHUNKS 16

/* A function as reached through one chain of callers. Only the program's own calls are told apart
 * by their sites too: for nested calls, recursion would multiply the paths. */
struct call_path {
	struct call_path *parent;
	/* Of its open call, while the path is the thread's `scope` or a counted caller of that. A
	 * path cannot be on a stack twice, so the open counted calls need no other memory. */
	const struct saved_call *saved;
	struct trace_counter *counter; /* in the mapped file; NULL until the path is stored */
	uint64_t next_timed;	       /* the count from which the next call is timed */
	struct arg_spec *spec;
	uint32_t level;
	uint32_t name;

	struct call_path *next; /* in its bucket */
	uintptr_t return_address;
	struct source *source;
	uint64_t query; /* see query_class */
	const struct hook *hook;
	uint64_t start;		      /* of its open counted call if that is timed, or else 0 */
	struct path_site *timed_site; /* of the same call */
	uint32_t id;
	uint16_t depth;
	bool is_in_linear_algebra; /* it or one of its callers is of BLAS or LAPACK */
};

/* A value is in range if, as unsigned numbers, value - low <= span. */
struct size_range {
	uint64_t low;
	uint64_t span;
	uint64_t offset; /* of the argument, in the saved call */
};

/* A place that calls a function under one path, and the sizes at which those calls are tiny. */
struct path_site {
	struct path_site *next; /* in its bucket */
	struct call_path *parent;
	uintptr_t return_address;
	struct arg_spec *spec;
	struct call_path *path; /* NULL while its calls are not counted */
	/* A trial times a call that is out of range, to see whether the ranges can grow. */
	int32_t calls_until_trial;
	uint16_t failed_trials;
	struct size_range *ranges_end;
	struct size_range ranges[MOST_SIZES];
};

struct path_table {
	struct path_site *site_buckets[PATH_TABLE_SIZE];
	struct call_path *path_buckets[PATH_TABLE_SIZE / 4];
	uint32_t site_count;
	uint32_t path_count;
	uint32_t chunk_count;
	struct chunk chunks[MOST_COUNTER_CHUNKS];
	struct call_path root;
	struct call_path paths[PATH_TABLE_SIZE];
	struct path_site sites[PATH_TABLE_SIZE];
};

/* A workspace query has a path of its own, but only the analyzer works out which calls are queries.
 * So a path keeps a class for each argument that may mark one: its word if its value is from -2 to
 * 2, and otherwise the word for 3. */
#define QUERY_CLASS_BITS 3
#define LEAST_PLAIN_SIZE 3

static inline uint64_t query_class(int64_t value)
{
	return word_from_signed(
		value > -LEAST_PLAIN_SIZE && value < LEAST_PLAIN_SIZE ? value : LEAST_PLAIN_SIZE);
}

static inline bool paths_are_full(const struct path_table *table)
{
	return table->path_count == PATH_TABLE_SIZE || table->site_count == PATH_TABLE_SIZE;
}

/* The next three add what they do not find, and give NULL if the table is full. They make no system
 * call. */

/* The path of the innermost recorded call or region. The assembly calls it too. */
struct call_path *path_of_open_call(struct thread *self);

struct call_path *path_of_callee(struct path_table *table, struct call_path *parent,
				 struct arg_spec *spec, uint32_t level, uint64_t query);

/* A new site has only its key set. */
struct path_site *path_site_of(struct path_table *table, struct call_path *parent,
			       struct arg_spec *spec, uintptr_t return_address);

#endif
