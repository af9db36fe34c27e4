/* The few lines about the run and its machine that open the report. */
#ifndef DIAGTRACE_VIEW_SYSTEM_HEADER_H
#define DIAGTRACE_VIEW_SYSTEM_HEADER_H

#include "view/view.h"

void print_system_header(const struct view *view, const struct inputs *inputs);

/* The lines at the top of the header that say which calls the inputs lack, if any. */
void print_missing_calls(const struct view *view, const struct inputs *inputs);

#endif
