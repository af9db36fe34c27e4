/* The results of `scale`. */
#ifndef DIAGTRACE_VIEW_SCALE_H
#define DIAGTRACE_VIEW_SCALE_H

#include "base/json.h"
#include "model/growth.h"
#include "view/view.h"

struct scale_report {
	struct growth growth;
	char *command; /* or NULL for existing traces */
	double threshold;
	bool gated[METRIC_COUNT];
	bool shows_values;
	bool is_quiet; /* shows only the fits that fail the gate */
};

bool fit_is_gated(const struct scale_report *report, const struct fit *fit);
bool fit_fails(const struct scale_report *report, const struct fit *fit);

cJSON *scale_json(const struct scale_report *report);
void print_scale(const struct view *view, const struct scale_report *report);

#endif
