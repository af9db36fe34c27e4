/* The time that devices spent on each launch of a trace. */
#ifndef DIAGTRACE_INPUT_TRACE_DEVICE_H
#define DIAGTRACE_INPUT_TRACE_DEVICE_H

#include "input/trace/trace.h"

void trace_read_device_work(struct trace *trace);

/* 0 if nothing was measured. A graph's launch has only the nodes that are not in the totals of
 * replays. */
uint64_t trace_device_ns(const struct trace *trace, uint64_t correlation);

/* One kernel, copy or fill. */
struct device_span {
	int64_t start_ns; /* as a call's start_ns, but from the device's clock */
	uint64_t duration_ns;
	uint32_t correlation;
	uint32_t device;
	uint32_t stream;
	enum trace_device_work kind;
	/* For a graph's node, whose correlation is that of the graph's launch: its kernel's name,
	 * and the `totals->entry` of the replayed call that has its time. Otherwise NULL and 0. */
	const char *kernel;
	uint32_t entry;
	uint8_t pageable; /* a set of trace_pageable */
};

/* Reads the records again, since only their sums are kept. The chunks are some or all of the
 * trace's device_work. */
void trace_visit_device_spans(struct trace *trace, const struct chunk_list *chunks,
			      void (*visit)(void *context, const struct device_span *span),
			      void *context);

#endif
