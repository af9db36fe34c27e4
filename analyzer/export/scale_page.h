/* The HTML page of `scale`, with a log-log plot for each fit. */
#ifndef DIAGTRACE_EXPORT_SCALE_PAGE_H
#define DIAGTRACE_EXPORT_SCALE_PAGE_H

#include <cjson/cJSON.h>
#include <stdio.h>

/* `results` is {fits: [{name, metric, exponent, r2, values: [{n, value}], gated, exceeds}],
 * unfitted: [{name, metric?, reason}], threshold, command}. */
void print_scale_page(FILE *out, const cJSON *results);

#endif
