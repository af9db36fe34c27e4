/* The results of `diff`. */
#ifndef DIAGTRACE_VIEW_DIFF_H
#define DIAGTRACE_VIEW_DIFF_H

#include "view/system/changes.h"
#include "view/view.h"

struct diff_report {
	char *const *names; /* of the two inputs */
	struct comparison comparison;
	struct system_changes system;
};

void print_diff(const struct view *view, const struct diff_report *report);

#endif
