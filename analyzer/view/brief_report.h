/* The default report of a traced run, which fits on one screen. */
#ifndef DIAGTRACE_VIEW_BRIEF_REPORT_H
#define DIAGTRACE_VIEW_BRIEF_REPORT_H

#include "view/report_parts.h"

void print_brief_report(const struct view *view, const struct report *report,
			const struct inputs *inputs);

#endif
