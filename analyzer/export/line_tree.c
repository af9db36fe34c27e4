#include "export/line_tree.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "export/path_label.h"
#include "source/call_source.h"

#include <stdlib.h>

#define UNTRACED_FRAME "[not traced]"

struct known_node {
	const void *profile_node;
	const struct source_line *source;
	struct profile_node *node;
};

/* The folder is named only where two lines would look the same without it. */
static const char *label_of(struct line_tree *lines, const struct source_line *source)
{
	const char *brief = source_label(source, false);
	const char *whole = source_label(source, true);
	uint64_t key = hash_word(0, (uintptr_t)brief);
	hash_table_add_first(&lines->labels, key, whole);
	return hash_table_find(&lines->labels, key, NULL, NULL) == whole ? brief : whole;
}

static struct profile_node *line_node(struct line_tree *lines, struct profile_node *parent,
				      const struct source_line *source)
{
	struct profile_key key = {.name = label_of(lines, source)};
	struct profile_node *node = profile_child(&lines->tree, parent, &key);
	node->is_group = lines->has_lines = true;
	return node;
}

static struct profile_node *find_node(struct line_tree *lines, const struct call *call,
				      const struct source_line *source)
{
	const struct call *caller = call->caller;
	while (caller && !selection_has(lines->selection, caller))
		caller = caller->caller;
	struct profile_node *parent = caller ? find_node(lines, caller, source) : &lines->tree.root;
	lines->has_regions |= call_level(call) == 0;
	if (source_has_name(source) && call_level(call) > 0 && (!caller || call_level(caller) == 0))
		parent = line_node(lines, parent, source);
	struct profile_key key = {call->function->routine->name, call_kernel(call), call->is_query};
	return profile_child(&lines->tree, parent, &key);
}

static bool is_same_place(const void *item, const void *key)
{
	const struct known_node *a = item;
	const struct known_node *b = key;
	return a->profile_node == b->profile_node && a->source == b->source;
}

static struct profile_node *node_of(struct line_tree *lines, const struct call *call)
{
	struct known_node wanted = {call->consumer_data, call_users_source(call), NULL};
	uint64_t hash = hash_word((uintptr_t)wanted.profile_node, (uintptr_t)wanted.source);
	struct known_node *known = hash_table_find(&lines->nodes, hash, is_same_place, &wanted);
	if (!known) {
		known = allocate(sizeof *known);
		*known = wanted;
		known->node = find_node(lines, call, wanted.source);
		hash_table_add(&lines->nodes, hash, known);
	}
	return known->node;
}

void line_tree_add(struct line_tree *lines, const struct call *call)
{
	if (!call->consumer_data)
		return;
	struct profile_node *node = node_of(lines, call);
	node->calls += call->count;
	node->is_measured |= !call->is_logged;
	node->device_ns += call->device_ns;
	profile_note_estimates(node, call);
	if (call->is_on_worker) {
		node->worker_ns += call->elapsed_ns;
	} else {
		node->total_ns += call->elapsed_ns;
		node->nested_ns += call->nested_ns;
	}
}

/* Until the tree is finished, a line's total holds its sampled time. */
static void add_untraced_time(struct profile_tree *tree, struct profile_node *line)
{
	uint64_t traced_ns = 0;
	for (size_t i = 0; i < line->child_count; i++)
		traced_ns += line->children[i]->total_ns;
	if (line->total_ns <= traced_ns)
		return;
	struct profile_node *rest = profile_child(
		tree, line, &(struct profile_key){.name = intern_text(UNTRACED_FRAME)});
	rest->total_ns = line->total_ns - traced_ns;
	rest->is_measured = true;
}

/* Samples are left out where they would mislead. Calls that were not selected would count as not
 * traced, and a region's own time already includes its lines' time outside calls. */
void line_tree_add_samples(struct line_tree *lines, const struct inputs *inputs)
{
	struct profile_node *root = &lines->tree.root;
	if (lines->selection->patterns || lines->has_regions)
		return;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		for (size_t j = 0; j < process->line_time_count; j++)
			line_node(lines, root, process->line_times[j].source)->total_ns +=
				process->line_times[j].wall_ns;
	}
	for (size_t i = 0; i < root->child_count; i++)
		if (root->children[i]->is_group)
			add_untraced_time(&lines->tree, root->children[i]);
}

void line_tree_release(struct line_tree *lines)
{
	profile_free(&lines->tree);
	hash_table_free(&lines->nodes, free);
	hash_table_free(&lines->labels, NULL);
}
