/* The private link between the stand-in driver and the stand-in CUPTI. */
#ifndef DIAGTRACE_STANDIN_OBSERVER_H
#define DIAGTRACE_STANDIN_OBSERVER_H

#include <stdbool.h>

#include "device.h"

enum work_kind {
	WORK_KERNEL,
	WORK_COPY,
	WORK_PEER_COPY,
	WORK_FILL,
};

struct work {
	enum work_kind kind;
	struct kernel kernel; /* the driver has its own for copies and fills */
	uint32_t stream;
	uint64_t node_id;  /* 0 outside a graph */
	uint64_t start_ns; /* or 0, for straight after the previous work */
	bool is_from_pageable;
	bool is_to_pageable;
	_Alignas(16) char parameter[MAX_PARAMETER_SIZE];
};

struct observer {
	void (*call)(uint32_t id, const void *arguments, uint32_t correlation, bool is_entry);
	void (*work)(const struct work *work, uint32_t correlation);
	/* The handle of a graph's node is the address of its work. */
	void (*node_cloned)(const struct work *original, const struct work *clone);
};

/* Attaching before cuInit is reported on stderr, since the real CUPTI would initialise the
 * driver. */
void standin_observe(const struct observer *observer);

/* Stands for an allocation, which invalidates every capture unless the thread's mode is relaxed. */
void standin_make_unsafe_call(void);

#endif
