/* The HTML page of a run. */
#ifndef DIAGTRACE_EXPORT_RUN_PAGE_H
#define DIAGTRACE_EXPORT_RUN_PAGE_H

#include "view/view.h"

void print_run_page(struct view *view, struct inputs *inputs);

#endif
