/* Totals for each function and set of inputs. */
#ifndef DIAGTRACE_MODEL_SHAPES_H
#define DIAGTRACE_MODEL_SHAPES_H

#include "model/selection.h"

struct shape {
	const struct routine *routine;
	const char *library;	    /* in a table for bench lines, one that is not the system's */
	const char *vendor_command; /* likewise, the log's own */
	const char *left_out;	    /* likewise, what that does not say */
	const struct operand_file *operand_file; /* likewise, and it makes a line of its own */
	struct shape *pool; /* of the shapes that differ from this one only in real values */
	uint64_t calls;
	uint64_t total_ns;
	uint64_t min_ns; /* of the calls that returned; UINT64_MAX if none did */
	uint64_t max_ns;
	uint64_t device_ns;
	/* Those that returned with no failure and whose work was timed, and that time. */
	uint64_t good_calls;
	uint64_t good_ns;
	double flops;	  /* of one call, once the table is finished; NaN if not known */
	uint64_t varying; /* a bit for each word that was not the same in all the calls */
	uint32_t level;	  /* the shallowest at which it was called */
	uint16_t members; /* of a pool */
	bool is_query;
	bool args_dropped; /* it has the calls that came past a summary's limit on shapes */
	bool is_logged;	   /* a time of 0 is then not known */
	bool may_be_cut;   /* as one of its calls may */
	uint64_t inputs[];
};

struct shape_table {
	struct selection *selection;
	/* Leaves out calls with no bench line, and tells nested calls and libraries apart. */
	bool for_bench;
	/* Makes one shape of many that differ only in real values, as daxpy's do in a loop. */
	bool pools_reals;
	/* Keeps a logged shape that has a command and no calls, as a plan that is never run has. */
	bool has_unused_plans;
	struct hash_table shapes;
	struct hash_table pools;
	struct hash_table libraries;
	struct shape **sorted;
	size_t count;
};

/* A call_sink for a shape_table. */
void shapes_add(void *context, struct call *call);

/* Fills in `sorted`, costliest first. */
void shapes_finish(struct shape_table *table);

/* Where a log has no times, the count of operations is the next best measure. */
struct cost {
	uint64_t ns;
	double flops;
	uint64_t calls;
};

struct cost shape_cost(const struct shape *shape);

/* Negative if `a` is the costlier. */
int compare_costs(struct cost a, struct cost b);

/* Of all its calls, or 0 if it is not known. */
double shape_flops(const struct shape *shape);

/* NaN if it is not known. */
double shape_gflops(const struct shape *shape);

void shapes_release(struct shape_table *table);

#endif
