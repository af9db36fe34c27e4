/* Writing what a device has done. These need the critical section. */
#ifndef DIAGTRACE_FEATURES_GPU_DEVICE_WORK_H
#define DIAGTRACE_FEATURES_GPU_DEVICE_WORK_H

#include "common/format/trace_format.h"
#include <stdbool.h>

struct device_work {
	enum trace_device_work kind;
	uint32_t correlation;
	uint32_t device;
	uint32_t stream;
	uint64_t start_unix_ns;
	uint64_t duration_ns;
	/* For a graph's node: the id of its kernel's name, and the entry of the replays that has
	 * its time. Either may be 0. */
	uint32_t kernel;
	uint32_t entry;
	uint8_t pageable; /* a set of trace_pageable */
};

/* Does nothing in a process that has recorded no call. */
void device_work_record(const struct device_work *work);

void device_work_flush(void);

/* DIAGTRACE_GPU_TIME. These two do not need the critical section. */
const char *device_time_parse(const char *value);
bool device_time_is_wanted(void);

/* In summary mode, a kernel's time waits in memory until its launch is flushed. This makes the
 * calling thread flush at its next record. It does not need the critical section. */
void device_work_claim_soon(void);

/* Writes the waiting work to the file, but keeps it in memory too, since the process goes on if its
 * exec fails. */
void device_work_save_waiting(void);

/* At exit: writes the waiting work to the file, as it will any that arrives later. */
void device_work_finish(void);

/* At the end of a span. */
void device_work_release(void);

#endif
