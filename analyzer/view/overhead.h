/* Saying when the times in a profile are largely the tracer's own. */
#ifndef DIAGTRACE_VIEW_OVERHEAD_H
#define DIAGTRACE_VIEW_OVERHEAD_H

#include "view/view.h"

/* Prints nothing unless that is so of a row that matters. */
void print_overhead(const struct view *view, const struct profile_tree *tree,
		    const struct inputs *inputs);

#endif
