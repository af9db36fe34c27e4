/* The options with which `scale` and `diff` become gates. Both exit for a bad value. */
#ifndef DIAGTRACE_CLI_GATE_OPTIONS_H
#define DIAGTRACE_CLI_GATE_OPTIONS_H

#include "cli/options.h"
#include "model/work.h"

void read_metric_option(const struct options *options, const char *by_default,
			bool chosen[METRIC_COUNT]);

/* A number from 0, which `unit` may follow. */
double read_limit_option(const struct options *options, const char *name, const char *unit,
			 double by_default);

#endif
