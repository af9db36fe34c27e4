#include "cli/gate_options.h"

#include "base/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum metric metric_named(const char *name, size_t length)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (strlen(metric_names[metric]) == length &&
		    strncasecmp(metric_names[metric], name, length) == 0)
			return metric;
	print_message("--metric: expected calls, flops or time, not \"%.*s\"", (int)length, name);
	exit_for_usage();
}

void read_metric_option(const struct options *options, const char *by_default,
			bool chosen[METRIC_COUNT])
{
	const char *given = own_option(options, "metric");
	const char *next = given ? given : by_default;
	do {
		size_t length = strcspn(next, ",");
		chosen[metric_named(next, length)] = true;
		next += length;
	} while (*next++);
}

double read_limit_option(const struct options *options, const char *name, const char *unit,
			 double by_default)
{
	const char *given = own_option(options, name);
	if (!given)
		return by_default;
	char *end;
	double limit = strtod(given, &end);
	if (end == given || (*end && strcmp(end, unit) != 0) || !isfinite(limit) || limit < 0) {
		print_message("--%s %s: expected a number from 0", name, given);
		exit_for_usage();
	}
	return limit;
}
