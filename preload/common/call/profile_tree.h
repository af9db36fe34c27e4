/* Totals by call path. Names are interned, and compared as pointers. */
#ifndef DIAGTRACE_COMMON_CALL_PROFILE_TREE_H
#define DIAGTRACE_COMMON_CALL_PROFILE_TREE_H

#include "common/base/hash_table.h"
#include "common/call/call.h"
#include "common/format/trace_encoding.h"

/* What tells a node from its siblings. */
struct profile_key {
	const char *name;
	const char *kernel; /* of a launch, or NULL */
	bool is_query;
};

static inline bool same_profile_key(const struct profile_key *a, const struct profile_key *b)
{
	return a->name == b->name && a->kernel == b->kernel && a->is_query == b->is_query;
}

struct profile_node {
	struct profile_key key;
	struct profile_node *parent;
	uint64_t calls;
	uint64_t total_ns;
	uint64_t nested_ns;
	uint64_t device_ns;
	uint64_t worker_ns; /* of its calls on worker threads, which overlap the rest */
	uint64_t unreturned_calls;
	uint64_t counted_calls;	 /* those of `calls` that have no records */
	uint64_t replayed_calls; /* those of `calls` that a GPU graph ran */
	uint64_t patched_calls;	 /* those of `calls` that came through a patch */
	struct profile_node **children;
	size_t child_count;
	uint64_t recursive_calls; /* after collapsing, how many of `calls` were recursive */
	bool is_measured;  /* some call is from a trace; otherwise a time of 0 is not known */
	bool is_estimated; /* in part, as is the next */
	bool is_nested_estimated;
	bool is_group; /* a thread, process or handle, with the totals of its children */
};

/* All zeros is an empty tree. */
struct profile_tree {
	struct profile_node root;
	struct hash_table nodes;
};

struct profile_place {
	const struct profile_node *parent;
	const struct profile_key *key;
};

static inline bool profile_node_is_at(const void *item, const void *wanted)
{
	const struct profile_node *node = item;
	const struct profile_place *place = wanted;
	return node->parent == place->parent && same_profile_key(&node->key, place->key);
}

static inline uint64_t profile_place_hash(const struct profile_node *parent,
					  const struct profile_key *key)
{
	return hash_word(hash_word(key->is_query, (uintptr_t)key->name + (uintptr_t)key->kernel),
			 (uintptr_t)parent);
}

struct profile_node *profile_add_child(struct profile_tree *tree, struct profile_node *parent,
				       const struct profile_key *key);

/* Makes the child if it is not there. */
static inline struct profile_node *
profile_child(struct profile_tree *tree, struct profile_node *parent, const struct profile_key *key)
{
	struct profile_node *node =
		hash_table_find(&tree->nodes, profile_place_hash(parent, key), profile_node_is_at,
				&(struct profile_place){parent, key});
	return node ? node : profile_add_child(tree, parent, key);
}

static inline uint64_t profile_self_ns(const struct profile_node *node)
{
	return node->total_ns > node->nested_ns ? node->total_ns - node->nested_ns : 0;
}

static inline void profile_note_estimates(struct profile_node *node, const struct call *call)
{
	bool was_counted = call_was_only_counted(call);
	node->counted_calls += was_counted ? call->count : 0;
	node->replayed_calls += call->is_replayed ? call->count : 0;
	node->is_estimated |= call->is_estimated;
	node->is_nested_estimated |= was_counted && call->nested_ns > 0;
}

/* Carries over to `sum` how much of a node's figures is estimated. */
static inline void profile_add_estimates(struct profile_node *sum, const struct profile_node *node)
{
	sum->counted_calls += node->counted_calls;
	sum->replayed_calls += node->replayed_calls;
	sum->patched_calls += node->patched_calls;
	sum->is_estimated |= node->is_estimated;
	sum->is_nested_estimated |= node->is_nested_estimated;
}

static inline uint64_t profile_cost_ns(const struct profile_node *node)
{
	return cost_ns(node->total_ns, node->device_ns);
}

/* Sums the groups and the root, and puts the costliest children first. */
void profile_finish(struct profile_tree *tree);

/* The next two copy the totals of groups, so a tree that has groups must be finished first. */

/* A node for each name, in each group. Time inside a recursive call counts once. */
void profile_flatten(const struct profile_tree *tree, struct profile_tree *flat);

/* Copies the tree so that a function which calls itself, directly or not, appears once on any
 * path. */
void profile_collapse_recursion(const struct profile_tree *tree, struct profile_tree *collapsed);

void profile_free(struct profile_tree *tree);

#endif
