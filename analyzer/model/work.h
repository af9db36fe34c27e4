/* The three measures by which runs are compared. */
#ifndef DIAGTRACE_MODEL_WORK_H
#define DIAGTRACE_MODEL_WORK_H

#include "input/inputs.h"

enum metric {
	METRIC_CALLS,
	METRIC_FLOPS,
	METRIC_TIME,
	METRIC_COUNT,
};

extern const char *const metric_names[METRIC_COUNT];

struct work {
	uint64_t calls;
	double flops; /* NaN once a call's is not known */
	uint64_t host_ns;
	uint64_t device_ns;
	bool is_measured; /* some of its calls are from a trace; otherwise a time of 0 is unknown */
};

/* NaN if they are not known. */
double call_flops(const struct call *call);

/* Adds a call's time, which is all that a region has. */
void work_add_time(struct work *work, const struct call *call);

/* NaN if it is not known. Time is in nanoseconds, the larger of the host's and the device's. */
double work_amount(const struct work *work, enum metric metric);

/* Whether the process died during this call. */
bool call_was_fatal(const struct call *call);

/* Why the inputs, once read, hold less than a whole run, or NULL. Unless the run is known to have
 * `succeeded`, a lone process or any rank that did not exit normally makes it partial. */
const char *why_run_is_partial(const struct inputs *inputs, bool has_fatal_call, bool succeeded);

#endif
