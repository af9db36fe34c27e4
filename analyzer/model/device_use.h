/* When a process's devices worked and when they did not, from its records of device work. */
#ifndef DIAGTRACE_MODEL_DEVICE_USE_H
#define DIAGTRACE_MODEL_DEVICE_USE_H

#include "input/trace/trace.h"

/* The first four times add up to the process's lifetime. Work on several streams at once counts
 * once. */
struct device_use {
	uint64_t busy_ns;    /* running a kernel or a fill */
	uint64_t copy_ns;    /* copying and nothing else */
	uint64_t gap_ns;     /* neither, between its first work and its last */
	uint64_t outside_ns; /* before its first work and after its last */
	uint64_t longest_gap_ns;
	const struct process *process;
	uint32_t device;
	bool is_complete; /* all of the work was measured, so the gaps were idle */
};

/* Appends one for each device that the process used, once its calls have been read. A summary gets
 * none, since it does not say when its work ran. */
void device_uses_add(struct device_use **uses, size_t *count, struct trace *trace);

/* Whether work may have run that the trace knows nothing of, not even by an untimed launch. */
bool may_hide_device_work(const struct process *process);

#endif
