/* The distinct commands for a table of shapes, written for one bench target, costliest first. */
#ifndef DIAGTRACE_MODEL_BENCH_LIST_H
#define DIAGTRACE_MODEL_BENCH_LIST_H

#include "common/client/bench_line.h"
#include "model/shapes.h"
#include "model/translate/translate.h"

struct bench_entry {
	/* If `runs` is false the target cannot make the call, and this only describes it. */
	char *command;
	bool runs;
	const struct shape *shape;     /* the costliest of the shapes merged into it */
	const struct routine *routine; /* that the command calls */
	struct bench_totals totals;
	double flops;
	/* A bit for each input word that is unknown, and for each that differed among the calls. */
	uint64_t missing;
	uint64_t varying;
	size_t position; /* of its shape in the table, to break ties */
};

struct bench_list {
	struct bench_entry **entries;
	size_t count;
};

/* The table must be finished, and outlive the list. */
struct bench_list bench_list_of(const struct shape_table *table, enum bench_target target);

void bench_list_free(struct bench_list *list);

#endif
