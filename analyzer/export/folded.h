/* Folded stacks, as flamegraph.pl and speedscope read them. */
#ifndef DIAGTRACE_EXPORT_FOLDED_H
#define DIAGTRACE_EXPORT_FOLDED_H

#include "view/view.h"

enum folded_weight {
	WEIGHT_HOST,
	WEIGHT_DEVICE,
	WEIGHT_CALLS,
	WEIGHT_HOST_OR_CALLS, /* the default: host time, or calls for a log that has no times */
};

/* Each stack starts with the user's line, unless the view has a grouping to take its place. Gives
 * false, after saying why, if the inputs lack that weight. */
bool print_folded_stacks(struct view *view, struct inputs *inputs, enum folded_weight weight);

/* The same with calls alone. */
bool print_folded_calls(struct view *view, struct inputs *inputs, enum folded_weight weight);

#endif
