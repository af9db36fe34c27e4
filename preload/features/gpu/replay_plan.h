/* A plan says which entries of the totals a launch of one executable graph adds to, when it is made
 * from one place. It is worked out once, so that a launch is cheap. These need the critical section
 * and a spare stack. */
#ifndef DIAGTRACE_FEATURES_GPU_REPLAY_PLAN_H
#define DIAGTRACE_FEATURES_GPU_REPLAY_PLAN_H

#include "features/gpu/graphs.h"
#include "features/gpu/node_ids.h"

struct aggregate;

/* There is one for each item of the graph. */
struct replay_step {
	struct aggregate_entry *entry; /* a node has its call's; NULL if it is not counted */
	struct replay_step *caller;
	struct text *kernel;
	uint32_t kernels; /* its own and its callees' */
	uint32_t nodes;	  /* likewise, with copies and fills */
	bool is_call;	  /* it counts in `entry`, as does a kernel that no call launched */
	/* What has been reported of its latest replay. */
	uint32_t correlation;
	uint32_t timed_kernels;
	uint64_t ns;
};

/* What one launch adds to an entry. */
struct replay_count {
	struct aggregate_entry *entry;
	uint32_t calls;
	uint32_t kernels;
};

struct replay_plan {
	size_t size;
	uint32_t references;
	uint32_t epoch;
	uint64_t place; /* a hash of the calls that were open at the launch */
	struct aggregate_entry *caller;
	const struct kept_call *launch; /* or NULL */
	unsigned gaps;
	bool was_updated;
	bool is_inside_library; /* a GPU library's call launched it, and keeps its device time */
	uint32_t kernels;
	struct aggregate_entry *last_kernels_entry;
	struct node_ids ids;
	struct replay_count *counts;
	uint32_t count_count;
	struct replay_step steps[];
};

/* For a launch that this thread is in. Gives NULL if there is no memory. The graph holds the plan's
 * one reference. A new `epoch` says that the aggregate has started afresh. */
struct replay_plan *replay_plan_for(struct graph *graph, struct aggregate *aggregate,
				    uint32_t epoch);

void replay_plan_release(struct replay_plan *plan);

/* The size of the plans that only launches still refer to. */
size_t retired_plan_bytes(void);

/* Call this when a graph's items change, and before it is destroyed. */
void graph_release_plans(struct graph *graph);

#endif
