/* The few lines about the run and its machine that open the report. */
#ifndef DIAGTRACE_VIEW_SYSTEM_HEADER_H
#define DIAGTRACE_VIEW_SYSTEM_HEADER_H

#include "base/json.h"
#include "view/view.h"

void print_system_header(const struct view *view, const struct inputs *inputs);

/* The lines at the top of the header that say which calls the inputs lack, if any. */
void print_missing_calls(const struct view *view, const struct inputs *inputs);

/* Parts that the brief header shares. */
void print_summarised(const struct view *view, const struct inputs *inputs);
void print_filters(const struct view *view, const cJSON *system);

/* Each ending that was not a normal exit, after a comma. */
void print_endings(FILE *out, const struct inputs *inputs);

/* 0 if there is only one. */
int host_count(const cJSON *system);

#endif
