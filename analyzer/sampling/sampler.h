/* Watching a program from outside while it runs. Nothing runs inside it: a timer, a signal or an
 * extra thread there can each change what a program does. */
#ifndef DIAGTRACE_SAMPLING_SAMPLER_H
#define DIAGTRACE_SAMPLING_SAMPLER_H

#include "common/probe/thread_waits.h"
#include "sampling/perf_events.h"
#include "sampling/process_tree.h"
#include "sampling/python_lines.h"

struct sampled_process {
	const struct descendant *member;
	struct python_process python;
	struct thread_waits *waits; /* while it lives */
	uint64_t first_seen_ns;
	uint64_t last_seen_ns; /* when it was last known to be alive */
	uint64_t cpu_ns;       /* as last read, if the sampler has joined */
	uint64_t cpu_at_join_ns;
	bool lacks_preload; /* as was seen on joining, of it or of an ancestor */
};

struct sampler {
	struct perf_events native;
	struct process_tree tree;
	struct sampled_process **processes; /* one for each member of the tree */
	size_t process_count;
	struct sampled_process **living;
	size_t living_count;
	uint64_t start_unix_ns;
	uint64_t start_ns; /* of CLOCK_MONOTONIC, as is the next */
	uint64_t end_ns;
	uint64_t cpu_ns; /* for a child, the caller sets this from its resource usage */
	uint64_t cpu_wait_ns;
	bool knows_cpu_wait;
	bool has_joined; /* a process that was already running */
};

/* Call this just before the fork. */
void sampler_start(struct sampler *sampler);

/* Returns when the child has ended, and leaves it to be reaped. SIGCHLD must not be ignored. */
void sampler_watch(struct sampler *sampler, pid_t child);

/* Starts on a process that is already running, and on its descendants. */
void sampler_join(struct sampler *sampler, pid_t pid);

/* Follows sampler_join. Returns when the descriptor can be read, the process has ended, or
 * `limit_ns` have passed since the start. A limit of 0 is none. */
void sampler_watch_until(struct sampler *sampler, int descriptor, uint64_t limit_ns);

/* How many descendants worked, though the preload could not reach them. */
size_t sampler_untraced_children(const struct sampler *sampler);

void sampler_free(struct sampler *sampler);

#endif
