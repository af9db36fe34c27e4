/* The distinct commands that repeat a table of shapes in one target, costliest first. */
#ifndef DIAGTRACE_MODEL_BENCH_LIST_H
#define DIAGTRACE_MODEL_BENCH_LIST_H

#include "common/client/bench_line.h"
#include "model/shapes.h"
#include "model/translate/translate.h"

struct bench_entry {
	/* If the target cannot make the call, this is the call as text and no command. */
	char *command;
	bool runs;
	const struct shape *shape;     /* the costliest of those that it stands for */
	const struct routine *routine; /* that the command calls */
	struct bench_totals totals;
	double flops;
	uint64_t missing;
	uint64_t varying;
	size_t position;
};

struct bench_list {
	struct bench_entry **entries;
	size_t count;
};

/* The table must be finished, and outlive the list. */
struct bench_list bench_list_of(const struct shape_table *table, enum bench_target target);

void bench_list_free(struct bench_list *list);

#endif
