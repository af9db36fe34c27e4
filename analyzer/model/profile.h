/* Adding calls to a profile tree. */
#ifndef DIAGTRACE_MODEL_PROFILE_H
#define DIAGTRACE_MODEL_PROFILE_H

#include "common/call/profile_tree.h"
#include "model/selection.h"

enum grouping {
	GROUP_NOTHING,
	GROUP_BY_THREAD,
	GROUP_BY_PROCESS,
	GROUP_BY_HANDLE,
	GROUP_BY_SITE,
};

struct profile {
	struct profile_tree tree;
	struct selection *selection;
	enum grouping grouping;
	struct hash_table groups;
	/* A running call that may make a handle, and the calls that it has made so far. */
	struct call *maker;
	struct profile_tree makers_tree;
	struct recent_node *recent; /* a cache in front of the tree */
	/* Time in the program's own calls, whatever is selected. */
	uint64_t traced_ns;
	uint64_t busiest_thread_ns;
	uint64_t call_count;
	uint64_t logged_calls; /* calls from logs count in none of the above */
	bool has_gpu_calls;
	size_t thread_count;
	const struct thread_identity *thread;
	uint64_t thread_ns;
	const struct thread_identity *first_thread; /* it may have begun in an earlier part */
	uint64_t first_thread_ns;
};

/* A call_sink for a profile. It keeps each call's node in its consumer_data, and expects all of one
 * thread's calls before the next thread's. */
void profile_add(void *context, struct call *call);

/* Adds a profile of the calls that came next. One by handle cannot be made in parts. */
void profile_merge(struct profile *profile, const struct profile *later);

/* The node of `tree` with the same path as a node of another tree. Makes it if it is not there. */
struct profile_node *same_path_in(struct profile_tree *tree, const struct profile_node *node);

void profile_release(struct profile *profile);

#endif
