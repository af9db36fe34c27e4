/* Self-contained pages, each under 5 MB whatever it is given. */
#ifndef DIAGTRACE_EXPORT_HTML_H
#define DIAGTRACE_EXPORT_HTML_H

#include "view/view.h"

#include <cjson/cJSON.h>

void print_run_page(struct view *view, struct inputs *inputs);

/* `results` is {fits: [{name, metric, exponent, r2, values: [{n, value}], gated, exceeds}],
 * unfitted: [{name, metric?, reason}], threshold, command}. */
void print_scale_page(FILE *out, const cJSON *results);

#endif
