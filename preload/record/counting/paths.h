/* A thread's tree of call paths, and the places from which each is reached. The assembly reads
 * these structures too. */
#ifndef DIAGTRACE_RECORD_COUNTING_PATHS_H
#define DIAGTRACE_RECORD_COUNTING_PATHS_H

#include "common/format/trace_encoding.h"
#include "record/thread.h"

#define MOST_PATHS 4096 /* and as many sites */
#define PATH_BUCKETS 1024
#define SITE_BUCKET_BITS 5
#define MOST_COUNTER_CHUNKS 16
#define FREQUENT_CALLS 100 /* a site's first calls, which are recorded */
#define CACHE_LINE_SIZE 64
#define CHECKS_A_RESULT \
	1 /* in place of `status_offset`; the assembly then reads the spec's rule \
	   */

/* A function as reached through one chain of callers. Only the program's own calls are told apart
 * by their sites too: for nested calls, recursion would multiply the paths. */
struct call_path {
	_Alignas(CACHE_LINE_SIZE) struct call_path *parent;
	/* Of its open call, while the path is the thread's `scope` or a counted caller of that. A
	 * path cannot be on a stack twice, so the open counted calls need no other memory. */
	const struct saved_call *saved;
	struct arg_spec *spec;
	/* For the assembly, a copy of the spec's checks of outputs. An offset of 0 means none. */
	uint32_t real_mask;
	uint16_t real_offset;
	uint16_t real_displacement;
	uint16_t status_offset;
	uint16_t depth;
	uint32_t level;
	uintptr_t return_address;
	struct source *source;
	uint64_t query; /* see query_class */

	struct call_path *next;	       /* in its bucket */
	struct trace_counter *counter; /* in the mapped file; NULL until the path is stored */
	const struct hook *hook;
	/* Of its open counted call. The start is 0 unless that call is timed. */
	uint64_t start;
	struct path_site *timed_site;
	uint32_t recorded_polls; /* before the path was stored */
	uint32_t name;
	uint32_t id;
	bool is_in_linear_algebra; /* it or one of its callers is of BLAS or LAPACK */
	struct path_site *sites[1U << SITE_BUCKET_BITS]; /* of its callees, by return address */
};

/* A value is in range if, as unsigned numbers, value - low <= span. */
struct size_range {
	uint64_t low;
	uint64_t span;
};

/* A place that calls a function under one path, and the sizes at which those calls are tiny. */
struct path_site {
	_Alignas(CACHE_LINE_SIZE) uintptr_t return_address;
	struct arg_spec *spec;
	struct call_path *path;	       /* NULL while its calls are not counted */
	struct trace_counter *counter; /* of that path */
	struct path_site *next;	       /* in its bucket */
	int32_t calls_until_timed;
	/* A trial times a call that is out of range, to see whether the ranges can grow. */
	int32_t calls_until_trial;
	uint16_t size_offsets[MOST_SIZES]; /* in the saved call */
	struct size_range ranges[MOST_SIZES];
	struct call_path *parent;
	uint64_t polls_until;	/* the time up to which the assembly may count a poll here */
	uint64_t counted_calls; /* up to the last one that was timed */
	uint32_t gap;		/* the calls between that one and the next */
	uint16_t failed_trials;
};

/* It lies in the table, so that it goes when its counter does. */
struct open_poll {
	const void *position; /* on the stack; NULL if no poll is open */
	struct trace_counter *counter;
	uint64_t start;
};

struct path_table {
	struct call_path *buckets[PATH_BUCKETS];
	uint32_t site_count;
	uint32_t path_count;
	uint32_t chunk_count;
	struct chunk chunks[MOST_COUNTER_CHUNKS];
	struct open_poll poll;
	struct call_path root;
	struct call_path paths[MOST_PATHS];
	struct path_site sites[MOST_PATHS];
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
	return table->path_count == MOST_PATHS || table->site_count == MOST_PATHS;
}

/* The next four add what they do not find, and give NULL if the table is full. They make no system
 * call. */

/* The path of the innermost recorded call or region. The assembly calls it too. */
struct call_path *path_of_open_call(struct thread *self);

struct call_path *path_of_callee(struct path_table *table, struct call_path *parent,
				 struct arg_spec *spec, uint32_t level, uint64_t query);

struct call_path *path_of_call_from(struct path_table *table, struct call_path *parent,
				    struct arg_spec *spec, uint32_t level, uintptr_t return_address,
				    struct source *source);

struct path_site *path_site_of(struct path_table *table, struct call_path *parent,
			       struct arg_spec *spec, uintptr_t return_address);

#endif
