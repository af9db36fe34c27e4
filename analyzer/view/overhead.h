/* Warning that the tracer's overhead is a large part of some times in a profile. */
#ifndef DIAGTRACE_VIEW_OVERHEAD_H
#define DIAGTRACE_VIEW_OVERHEAD_H

#include "view/view.h"

/* Prints nothing unless it affects a row that has a noticeable share of the table's time. */
void print_overhead(const struct view *view, const struct profile_tree *tree,
		    const struct inputs *inputs);

#endif
