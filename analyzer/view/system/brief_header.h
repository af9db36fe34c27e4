/* The run and its system in two lines, for the report that fits on one screen. */
#ifndef DIAGTRACE_VIEW_SYSTEM_BRIEF_HEADER_H
#define DIAGTRACE_VIEW_SYSTEM_BRIEF_HEADER_H

#include "view/view.h"

/* It adds a line for each thing that the inputs lack. If the hosts differ, `lists_hosts` says how,
 * in up to a dozen more. The lines are not yet wrapped. */
void print_brief_header(const struct view *view, const struct inputs *inputs, uint64_t wall_ns,
			bool lists_hosts);

#endif
