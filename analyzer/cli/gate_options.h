/* The options that make `scale` and `diff` a gate: a check whose exit status can fail a CI job.
 * Both functions exit for a bad value. */
#ifndef DIAGTRACE_CLI_GATE_OPTIONS_H
#define DIAGTRACE_CLI_GATE_OPTIONS_H

#include "cli/options.h"
#include "model/work.h"

void read_metric_option(const struct options *options, const char *by_default,
			bool chosen[METRIC_COUNT]);

/* Reads a number that is 0 or more. The user may write `unit` after it, as in 10%. */
double read_limit_option(const struct options *options, const char *name, const char *unit,
			 double by_default);

#endif
