/* Sampling, with perf_event_open, where other programs use the CPU. */
#ifndef DIAGTRACE_SAMPLING_PERF_EVENTS_H
#define DIAGTRACE_SAMPLING_PERF_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct native_sample {
	uint64_t time_ns;   /* of CLOCK_MONOTONIC */
	uint64_t address;   /* after perf_events_finish, an offset in `object` */
	const char *object; /* set then too: an interned path, or a name such as [vdso] */
	uint32_t pid;
	uint32_t tid;
	/* These are set while the samples are stored. */
	bool thread_makes_calls;
	bool is_beside_a_call; /* of another thread */
	bool has_wall_time;
	float wall_ns;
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

/* For processes that are already running: call this in place of perf_events_start. */
void perf_events_start_empty(struct perf_events *events);

/* Samples each thread of the process that is not sampled yet. Threads that start later need another
 * call. */
void perf_events_follow(struct perf_events *events, pid_t pid);

/* Empties the kernel's buffers. It must be called every few tens of milliseconds. */
void perf_events_collect(struct perf_events *events);

void perf_events_finish(struct perf_events *events);
void perf_events_free(struct perf_events *events);

#endif
