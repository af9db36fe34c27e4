/* Totals for each shape: a function with one set of input values. */
#ifndef DIAGTRACE_MODEL_SHAPES_H
#define DIAGTRACE_MODEL_SHAPES_H

#include "model/selection.h"

struct shape {
	const struct routine *routine;
	/* These four are set only in a table for bench lines. */
	const char *library;			 /* NULL for the system's */
	const char *vendor_command;		 /* the command that a vendor's log gave */
	const char *left_out;			 /* as in struct bench_totals */
	const struct operand_file *operand_file; /* each file makes its own shape */
	struct shape *pool; /* of the shapes that differ from this one only in real values */
	uint64_t calls;
	uint64_t total_ns;
	uint64_t min_ns; /* of the calls that returned; UINT64_MAX if none did */
	uint64_t max_ns;
	uint64_t outlier_ns; /* see outliers.h; set once the table is finished */
	uint64_t device_ns;
	uint64_t returned_calls;
	uint64_t returned_ns;
	/* For GFLOP/s: the calls that succeeded and whose work was timed, and that time. */
	uint64_t good_calls;
	uint64_t good_ns;
	double flops;	  /* of one call, once the table is finished; NaN if not known */
	uint64_t varying; /* a bit for each word that was not the same in all the calls */
	uint32_t level;	  /* the shallowest at which it was called */
	uint16_t members; /* of a pool */
	bool is_query;
	bool longest_may_have_waited;
	bool longest_was_first;
	bool longest_opened_library; /* its function was the first of its library to be called */
	bool had_earlier_calls;	     /* for shapes_merge */
	bool is_bucket;		     /* see buckets.h */
	bool args_dropped; /* its calls came after a summary's limit on shapes, or were counted */
	bool is_counted;   /* its calls were tiny, and only counted */
	bool is_estimated; /* the time of some of them */
	bool has_short_nested_calls;
	bool is_partial; /* it may lack calls that were only counted; set once the table is finished
			  */
	bool is_logged;	 /* all its calls are from logs, so a time of 0 is unknown */
	bool may_be_cut; /* as in struct call, for any of its calls */
	uint64_t inputs[];
};

struct shape_table {
	struct selection *selection;
	/* Leaves out calls with no bench line, and tells nested calls and libraries apart. */
	bool for_bench;
	/* Makes one shape of many that differ only in real values, as daxpy's do in a loop. */
	bool pools_reals;
	/* How many more such shapes may stay apart, in the whole table, before it does so. */
	uint16_t spare_shapes;
	/* Keeps a logged shape with a command but no calls, such as an FFT plan that never ran. */
	bool has_unused_plans;
	struct hash_table shapes;
	struct hash_table pools;
	struct hash_table libraries;
	struct hash_table counted; /* the names of the functions that have counted calls */
	uint64_t counted_calls;
	struct shape **sorted;
	size_t count;
};

/* For the table `counted`. */
static inline uint64_t counted_key(const struct routine *routine, bool is_query)
{
	return hash_word(is_query, (uintptr_t)routine->name);
}

/* A call_sink for a shape_table. */
void shapes_add(void *context, struct call *call);

/* Adds the table of the traced calls that came next, which is then fit only to be released.
 * Neither may be for bench lines, or have spare shapes. */
void shapes_merge(struct shape_table *table, struct shape_table *later);

/* Fills in `sorted`, costliest first. */
void shapes_finish(struct shape_table *table);

/* These two are for code that regroups a finished table. */
void shape_add_totals(struct shape *sum, const struct shape *part);
void shapes_sort(struct shape_table *table);

/* Where a log has no times, the count of operations is the next best measure. */
struct cost {
	uint64_t ns;
	double flops;
	uint64_t calls;
};

/* What shapes are ranked by. It leaves out an outlier. */
struct cost shape_cost(const struct shape *shape);

/* Negative if `a` is the costlier. */
int compare_costs(struct cost a, struct cost b);

/* The flops of all the shape's calls, or 0 if they are not known. */
double shape_flops(const struct shape *shape);

/* NaN if it is not known. */
double shape_gflops(const struct shape *shape);

void shapes_release(struct shape_table *table);

#endif
