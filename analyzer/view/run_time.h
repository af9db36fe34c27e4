/* Where a run's time went, as text and as JSON. */
#ifndef DIAGTRACE_VIEW_RUN_TIME_H
#define DIAGTRACE_VIEW_RUN_TIME_H

#include "base/json.h"
#include "model/run_time.h"
#include "view/view.h"

void print_run_time_heading(const struct view *view, const struct inputs *inputs);

/* A row for the traced calls, up to `most_objects` for what samples found elsewhere, and a line for
 * each kind of sample that is missing, saying how to get it. */
void print_run_time_text(const struct view *view, const struct run_time *time,
			 const struct inputs *inputs, size_t most_objects);

cJSON *run_time_json(const struct run_time *time, const struct inputs *inputs);

#endif
