#include "common/call/profile_tree.h"

#include "common/base/allocate.h"

static bool same_function(const struct profile_node *a, const struct profile_node *b)
{
	return same_profile_key(&a->key, &b->key);
}

struct profile_node *profile_add_child(struct profile_tree *tree, struct profile_node *parent,
				       const struct profile_key *key)
{
	struct profile_node *node = allocate(sizeof *node);
	node->key = *key;
	node->parent = parent;
	hash_table_add(&tree->nodes, profile_place_hash(parent, key), node);
	APPEND(parent->children, parent->child_count, node);
	return node;
}

static int costliest_first(const void *left, const void *right)
{
	const struct profile_node *a = *(struct profile_node *const *)left;
	const struct profile_node *b = *(struct profile_node *const *)right;
	if (profile_cost_ns(a) != profile_cost_ns(b))
		return profile_cost_ns(a) < profile_cost_ns(b) ? 1 : -1;
	if (a->calls != b->calls)
		return a->calls < b->calls ? 1 : -1;
	return strcmp(a->key.name, b->key.name);
}

static void sort_children(struct profile_node *node)
{
	for (size_t i = 0; i < node->child_count; i++)
		sort_children(node->children[i]);
	if (node->child_count > 1)
		sort_array(node->children, node->child_count, sizeof(struct profile_node *),
			   costliest_first);
}

static void sum_children(struct profile_node *sum, const struct profile_node *parent)
{
	sum->calls = sum->total_ns = sum->device_ns = 0;
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *child = parent->children[i];
		sum->calls += child->calls;
		sum->is_measured |= child->is_measured;
		sum->total_ns += child->total_ns;
		sum->device_ns += child->device_ns;
	}
	sum->nested_ns = sum->total_ns;
}

static void sum_groups(struct profile_node *node)
{
	for (size_t i = 0; i < node->child_count; i++)
		sum_groups(node->children[i]);
	if (node->is_group || !node->parent)
		sum_children(node, node);
}

static bool ran_only_on_workers(const struct profile_node *node)
{
	return node->worker_ns > 0 && node->total_ns == 0;
}

/* Gives a time to the callees that ran only on worker threads. Their time is taken out of the
 * caller's self time, and scaled down if it does not fit. A callee that also ran on the calling
 * thread keeps that thread's time, which is how long the work took. */
static void place_workers_time(struct profile_node *node)
{
	uint64_t wanted_ns = 0;
	for (size_t i = 0; i < node->child_count; i++)
		if (ran_only_on_workers(node->children[i]))
			wanted_ns += node->children[i]->worker_ns;
	uint64_t own_ns = profile_self_ns(node);
	for (size_t i = 0; i < node->child_count; i++) {
		struct profile_node *child = node->children[i];
		if (ran_only_on_workers(child)) {
			child->total_ns = wanted_ns <= own_ns
						  ? child->worker_ns
						  : (uint64_t)((unsigned __int128)child->worker_ns *
							       own_ns / wanted_ns);
			node->nested_ns += child->total_ns;
		}
		place_workers_time(child);
	}
}

void profile_finish(struct profile_tree *tree)
{
	place_workers_time(&tree->root);
	sum_groups(&tree->root);
	sort_children(&tree->root);
}

static struct profile_node *counterpart(struct profile_tree *tree, struct profile_node *parent,
					const struct profile_node *node)
{
	struct profile_node *copy = profile_child(tree, parent, &node->key);
	copy->is_group = node->is_group;
	return copy;
}

static bool is_recursive(const struct profile_node *node)
{
	for (const struct profile_node *above = node->parent; above; above = above->parent)
		if (same_function(above, node))
			return true;
	return false;
}

/* The time of a recursive call is already in the outer call's total, as nested time. So only its
 * self time is moved, from nested to self. */
static void add_totals(struct profile_node *sum, const struct profile_node *node,
		       bool inside_itself)
{
	sum->calls += node->calls;
	sum->is_measured |= node->is_measured;
	sum->unreturned_calls += node->unreturned_calls;
	profile_add_estimates(sum, node);
	if (inside_itself) {
		sum->recursive_calls += node->calls;
		sum->nested_ns -= profile_self_ns(node);
	} else {
		sum->total_ns += node->total_ns;
		sum->device_ns += node->device_ns;
		sum->worker_ns += node->worker_ns;
		sum->nested_ns += node->total_ns - profile_self_ns(node);
	}
}

static void flatten_children(const struct profile_node *node, struct profile_tree *flat,
			     struct profile_node *group)
{
	for (size_t i = 0; i < node->child_count; i++) {
		const struct profile_node *child = node->children[i];
		struct profile_node *sum = counterpart(flat, group, child);
		add_totals(sum, child, is_recursive(child));
		flatten_children(child, flat, child->is_group ? sum : group);
	}
}

void profile_flatten(const struct profile_tree *tree, struct profile_tree *flat)
{
	sum_children(&flat->root, &tree->root);
	flatten_children(&tree->root, flat, &flat->root);
	sort_children(&flat->root);
}

static void collapse_children(const struct profile_node *node, struct profile_tree *collapsed,
			      struct profile_node *place)
{
	for (size_t i = 0; i < node->child_count; i++) {
		const struct profile_node *child = node->children[i];
		struct profile_node *outer = place;
		while (outer->parent && !same_function(outer, child))
			outer = outer->parent;
		outer = outer->parent ? outer : NULL;
		/* The child moves up to the outer call of the same function, so its time leaves the
		 * callers in between. */
		for (struct profile_node *between = place; outer && between != outer;
		     between = between->parent) {
			between->total_ns -= child->total_ns;
			between->nested_ns -= child->total_ns;
			between->device_ns -= child->device_ns;
		}
		struct profile_node *sum = outer ? outer : counterpart(collapsed, place, child);
		add_totals(sum, child, outer != NULL);
		collapse_children(child, collapsed, sum);
	}
}

void profile_collapse_recursion(const struct profile_tree *tree, struct profile_tree *collapsed)
{
	sum_children(&collapsed->root, &tree->root);
	collapse_children(&tree->root, collapsed, &collapsed->root);
	sort_children(&collapsed->root);
}

static void free_node(void *item)
{
	struct profile_node *node = item;
	deallocate(node->children);
	deallocate(node);
}

void profile_free(struct profile_tree *tree)
{
	hash_table_free(&tree->nodes, free_node);
	deallocate(tree->root.children);
	*tree = (struct profile_tree){0};
}
