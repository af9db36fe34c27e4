/* Totals for each of the user's source lines: its level-1 calls, and the wall time that samples
 * found there. */
#ifndef DIAGTRACE_MODEL_LINES_H
#define DIAGTRACE_MODEL_LINES_H

#include "input/inputs.h"
#include "model/shapes.h"

struct line_totals {
	const struct source_line *source;
	uint64_t calls;
	uint64_t traced_ns;
	uint64_t device_ns;
	uint64_t outlier_ns; /* the sum of its shapes' */
	uint64_t wall_ns;    /* 0 if no sample fell on it */
	double flops;	     /* as far as they are known, once the table is finished */
	struct shape_table shapes;
};

struct line_table {
	struct selection *selection;
	bool pools_reals; /* as in a shape_table */
	struct hash_table
		by_source; /* several may share a line, if its file changed between runs */
	struct hash_table by_place;
	struct line_totals **sorted;
	size_t count;
	bool has_samples;
};

/* A call_sink for a line_table. It does not use a call's consumer_data. */
void lines_add(void *context, struct call *call);

/* Sorts the lines and their shapes, costliest first. */
void lines_sort(struct line_table *table);

/* Adds the inputs' samples, and then does the same. */
void lines_finish(struct line_table *table, const struct inputs *inputs);

void lines_release(struct line_table *table);

/* Lines are ranked by this, less their outliers. Samples miss a short line, and calls may run on
 * several threads. */
static inline uint64_t line_cost_ns(const struct line_totals *line)
{
	return cost_ns(line->wall_ns, cost_ns(line->traced_ns, line->device_ns));
}

/* All of one line's calls to one function. */
struct line_function {
	const struct shape *costliest;
	size_t shape_count; /* leaving out workspace queries */
	uint64_t calls;
	uint64_t cost_ns;
	uint64_t outlier_ns; /* a part of the cost */
	double gflops;	     /* or NaN */
	bool is_trivial;
};

/* Gives them costliest first, but trivial ones last, and their number. The caller frees the array.
 */
struct line_function *line_functions(const struct line_totals *line, size_t *count);

#endif
