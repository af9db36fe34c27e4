/* Each function's work at several sizes of a problem, and the power laws that fit it. */
#ifndef DIAGTRACE_MODEL_GROWTH_H
#define DIAGTRACE_MODEL_GROWTH_H

#include "model/selection.h"
#include "model/work.h"

#define FEWEST_POINTS 3

struct problem_size {
	uint64_t n;
	size_t runs;
	char *failure; /* why it is left out, or NULL */
};

struct series {
	const char *name;
	bool is_region;
	struct work latest; /* of the run that is being read */
	struct point {
		size_t runs;		    /* those that called it */
		double least[METRIC_COUNT]; /* among those runs */
	} points[];			    /* one for each size */
};

struct fit {
	const struct series *series;
	enum metric metric; /* METRIC_COUNT if `reason` holds for every metric */
	double exponent;
	double r2;
	char *reason; /* why it could not be fitted, or NULL */
};

struct growth {
	struct selection *selection;
	struct problem_size *sizes; /* ascending, and fixed before the first run */
	size_t size_count;
	struct hash_table series;
	bool has_fatal_call;
	/* Successful fits come first, steepest first. The others follow, grouped by reason. */
	struct fit *fits;
	size_t fit_count;
};

/* Adds a size unless it is there, and gives its index. Adding a smaller size later shifts it. */
size_t growth_add_size(struct growth *growth, uint64_t n);

/* The inputs' processes are summed. See why_run_is_partial for `succeeded`. */
void growth_add_run(struct growth *growth, size_t size_index, struct inputs *inputs,
		    bool succeeded);

void growth_add_failure(struct growth *growth, size_t size_index, const char *reason);
void growth_fit(struct growth *growth);

/* NaN if it is not known, or the size is left out. */
double fit_value(const struct growth *growth, const struct fit *fit, size_t size_index);

void growth_release(struct growth *growth);

#endif
