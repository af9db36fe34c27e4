/* How long at least one thread of a process was in a call. Threads are read one after another, so
 * their calls are added up in a fixed number of time slices, which widen to fit the run. Calls that
 * share a slice count as overlapping only once they have filled it. */
#ifndef DIAGTRACE_MODEL_OVERLAP_BUSY_TIME_H
#define DIAGTRACE_MODEL_OVERLAP_BUSY_TIME_H

#include <stdint.h>

#define BUSY_SLICES 8192

/* All zeros is empty. */
struct busy_time {
	unsigned width_bits;
	double busy_ns[BUSY_SLICES];
	/* How much more each whole slice from here on gets, so that a long call takes one step. */
	double step_ns[BUSY_SLICES];
};

/* Spreads `busy_ns` evenly from the start to the end, which count from the process's start. */
void busy_time_add(struct busy_time *time, uint64_t start_ns, uint64_t end_ns, uint64_t busy_ns);

/* Gives the total, and leaves `time` empty. */
double busy_time_take(struct busy_time *time);

#endif
