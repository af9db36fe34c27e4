/* The time that devices spent on each launch of a trace. */
#ifndef DIAGTRACE_TRACE_DEVICE_H
#define DIAGTRACE_TRACE_DEVICE_H

#include "input/trace_file.h"

void trace_read_device_work(struct trace *trace);

/* A graph's launch has the sum over its nodes. 0 if nothing was measured. */
uint64_t trace_device_ns(const struct trace *trace, uint64_t correlation);

#endif
