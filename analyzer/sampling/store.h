/* Keeping a run's samples in its traces, so that later commands see them. */
#ifndef DIAGTRACE_SAMPLING_STORE_H
#define DIAGTRACE_SAMPLING_STORE_H

#include "input/trace/run_files.h"
#include "sampling/sampler.h"

#include <stdio.h>

/* Appends each process's samples to its trace. Those of a process that has none go in the finished
 * trace that started first, with the command and the time that no trace holds. */
void store_samples(struct sampler *sampler, const struct trace_list *traces, char *const *argv);

struct untraced_run {
	const char *id;
	char *const *argv;
	int wait_status;
};

/* Writes a whole trace, with no calls, for a run that made none. */
void write_trace_of_samples(FILE *out, struct sampler *sampler, const struct untraced_run *run);

#endif
