/* The gaps in a process's work on its devices, placed on the host's clock. */
#ifndef DIAGTRACE_FINDINGS_GPU_GAPS_H
#define DIAGTRACE_FINDINGS_GPU_GAPS_H

#include "input/trace/trace.h"

#define ALL_DEVICES UINT32_MAX

/* A time in which the devices had no work, and the host had not yet launched the next. A copy to or
 * from pageable memory does not count as work, since it holds up the host. */
struct gap {
	int64_t start_ns;
	int64_t end_ns;
	bool ends_in_first_launch; /* of that kernel, which may have been compiled or loaded */
};

struct pageable_copy {
	uint32_t correlation;
	uint8_t ends; /* a set of trace_pageable */
	uint64_t ns;
};

/* The gaps that one thread's launches ended. A launch-bound loop has one for each launch, so they
 * are packed. */
struct thread_gaps {
	uint8_t *bytes;
	size_t size;
	int64_t end_ns; /* of the last */
	bool has_launched;
};

struct gap_reader {
	struct byte_reader in;
	struct gap gap; /* the current one, which starts at INT64_MAX once all have been read */
};

struct gaps {
	uint32_t device;	     /* whose work counts, or ALL_DEVICES */
	struct thread_gaps *threads; /* as in the trace */
	size_t thread_count;
	uint64_t span_ns; /* from the end of start-up to the last work */
	int64_t start_ns; /* the end of start-up, on the host's clock */
	struct pageable_copy *copies;
	size_t copy_count;
};

/* Gives false, without reading the calls, if the gaps are less than this share of the span. Either
 * way the caller releases them. Gaps after a launch that has no device time are left out. */
bool gaps_find(struct gaps *gaps, struct trace *trace, uint32_t device, double least_share);

/* Gives them earliest first. */
struct gap_reader gaps_of_thread(const struct gaps *gaps, size_t thread);
void gap_reader_advance(struct gap_reader *reader);

/* NULL unless this launch copied to or from pageable memory. */
const struct pageable_copy *gaps_pageable_copy(const struct gaps *gaps, uint32_t correlation);

void gaps_release(struct gaps *gaps);

#endif
