/* Sampling, with perf_event_open, where the programs that this process starts use the CPU. */
#ifndef DIAGTRACE_SAMPLING_PERF_EVENTS_H
#define DIAGTRACE_SAMPLING_PERF_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct native_sample {
	uint64_t time_ns;   /* of CLOCK_MONOTONIC */
	uint64_t address;   /* after perf_events_finish, an offset in `object` */
	const char *object; /* set then too: an interned path, or a name such as [vdso] */
	uint32_t pid;
	uint32_t tid;
};

struct perf_events {
	char *problem;		       /* why there are no samples, or NULL */
	struct native_sample *samples; /* after perf_events_finish, in order of time */
	size_t count;
	uint64_t sample_ns; /* the CPU time that each stands for */

	struct ring *rings;
	size_t ring_count;
	struct map_event *map_events;
	size_t map_event_count;
	uint64_t arrivals;
};

/* Call this before the fork. The child is sampled from its exec on, with all that it starts. */
void perf_events_start(struct perf_events *events);

/* Empties the kernel's buffers. It must be called every few tens of milliseconds. */
void perf_events_collect(struct perf_events *events);

void perf_events_finish(struct perf_events *events);
void perf_events_free(struct perf_events *events);

#endif
