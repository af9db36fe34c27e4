/* Two runs side by side: in all, by line, by call path and by shape. */
#ifndef DIAGTRACE_DIFF_COMPARISON_H
#define DIAGTRACE_DIFF_COMPARISON_H

#include "model/lines.h"
#include "model/profile.h"
#include "model/shapes.h"
#include "model/work.h"

enum side {
	BEFORE,
	AFTER,
	SIDE_COUNT,
};

struct compared_run {
	struct profile profile;
	struct profile_tree collapsed;
	struct shape_table shapes;
	struct line_table lines;
	/* The total of the outermost selected calls. Regions do not count as calls. */
	struct work total;
	bool has_fatal_call;
	bool has_pooled_calls;
};

enum change_kind {
	CHANGE_NONE,
	CHANGE_IN_AMOUNT,
	CHANGE_NEW,
	CHANGE_VANISHED,
};

/* One row of a comparison: a line, a call path or a shape. */
struct change {
	const char *name;
	char *label; /* the line, the whole path, or the name and arguments */
	const struct line_totals *lines[SIDE_COUNT];
	const struct profile_node *nodes[SIDE_COUNT];
	const struct change *caller; /* the path without its last call, or NULL */
	const struct shape *shape;
	uint64_t ignored_words; /* the shape's arguments that only one run knows */
	struct work work[SIDE_COUNT];
	bool is_present[SIDE_COUNT];
	bool is_query;
	enum change_kind kind;
	double delta_ns; /* NaN if either time is unknown */
};

struct change_list {
	struct change **changes; /* largest first */
	size_t count;
};

struct comparison {
	struct compared_run runs[SIDE_COUNT];
	bool has_device_time; /* in both runs; if only one has it, it is ignored */
	bool has_lines;	      /* neither run is a log */
	bool has_wall_time;   /* the lines' times are from samples, which both runs have */
	struct change_list lines;
	struct change_list paths;
	struct change_list shapes;
};

/* `collapses` collapses recursion, and pools shapes that differ only in real values. */
void compare_runs(struct comparison *comparison, struct inputs inputs[SIDE_COUNT],
		  struct selection *selection, bool collapses);

/* In per cent of the first run's total. Infinite if that was zero, and NaN if it is not known. */
double growth_of_total(const struct comparison *comparison, enum metric metric);

void comparison_release(struct comparison *comparison);

#endif
