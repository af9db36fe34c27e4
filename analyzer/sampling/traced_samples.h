/* Telling the samples that fell in traced calls from the rest of a run. */
#ifndef DIAGTRACE_SAMPLING_TRACED_SAMPLES_H
#define DIAGTRACE_SAMPLING_TRACED_SAMPLES_H

#include "input/trace/trace.h"
#include "sampling/perf_events.h"

/* Clears `object` in each sample that the trace's calls already account for. The samples are in
 * order of time, and `start_ns` is the trace's start on their clock. Gives the time of the first
 * call on that clock, or UINT64_MAX. */
uint64_t drop_traced_samples(struct trace *trace, uint64_t start_ns, struct native_sample **samples,
			     size_t count);

/* True for the tracer, and for a library that holds nothing but a BLAS or LAPACK. */
bool serves_only_traced_calls(const char *path);

#endif
