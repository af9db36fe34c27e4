#include "export/folded.h"

#include "base/message.h"
#include "common/base/safe_text.h"
#include "export/line_tree.h"
#include "export/path_label.h"

#include <stdlib.h>
#include <string.h>

struct stack {
	const struct stack *caller;
	char *frame;
};

/* The format has no escapes, so names are altered where they would be misread. flamegraph.pl takes
 * a semicolon for a separator, a number at the end for a second weight, and an ending like _[k] for
 * an annotation. */
static char *frame_name(const struct profile_node *node)
{
	struct memstream printed;
	char *label = path_label(&node->key);
	print_plain(memstream_open(&printed), *label ? label : "?");
	free(label);
	char *name = memstream_close(&printed);
	for (char *separator = name; (separator = strchr(separator, ';'));)
		*separator = ':';
	char *space = strrchr(name, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	char *end = name + strlen(name);
	if (end - name >= 4 && end[-4] == '_' && end[-3] == '[' && end[-1] == ']')
		end[-4] = '-';
	return name;
}

static void print_stack(FILE *out, const struct stack *stack)
{
	if (stack->caller) {
		print_stack(out, stack->caller);
		fputc(';', out);
	}
	fputs(stack->frame, out);
}

static uint64_t time_in(const struct profile_node *node, enum folded_weight weight)
{
	return weight == WEIGHT_DEVICE ? node->device_ns : node->total_ns;
}

/* A viewer adds up the lines to get a caller's total. So only the callees that have lines are
 * subtracted, and the time of those that were not selected stays with the caller. */
static uint64_t own_weight(const struct profile_node *node, enum folded_weight weight)
{
	if (weight == WEIGHT_CALLS)
		return node->is_group ? 0 : node->calls;
	uint64_t nested = 0;
	for (size_t i = 0; i < node->child_count; i++)
		nested += time_in(node->children[i], weight);
	return time_in(node, weight) > nested ? time_in(node, weight) - nested : 0;
}

/* Gives the number of lines. */
static size_t print_children(FILE *out, const struct profile_node *parent,
			     const struct stack *caller, enum folded_weight weight)
{
	size_t lines = 0;
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];
		struct stack stack = {caller, frame_name(node)};
		uint64_t own = own_weight(node, weight);
		if (own > 0) {
			print_stack(out, &stack);
			fprintf(out, " %" PRIu64 "\n", own);
			lines++;
		}
		lines += print_children(out, node, &stack, weight);
		free(stack.frame);
	}
	return lines;
}

static bool print_tree(FILE *out, struct profile_tree *tree, enum folded_weight weight)
{
	const struct profile_node *root = &tree->root;
	profile_finish(tree);
	if (print_children(out, root, NULL, weight) > 0 || root->child_count == 0)
		return true;
	if (weight == WEIGHT_HOST_OR_CALLS) {
		print_message("the calls have no times, so the weights are counts of calls");
		print_children(out, root, NULL, WEIGHT_CALLS);
		return true;
	}
	if (weight == WEIGHT_DEVICE)
		print_message("the calls have no device time; DIAGTRACE_GPU_TIME=1 records it");
	else
		print_message("the calls have no times; try --weight calls");
	return false;
}

bool print_folded_calls(struct view *view, struct inputs *inputs, enum folded_weight weight)
{
	struct profile profile = {.selection = &view->selection, .grouping = view->grouping};
	inputs_read_times(inputs, profile_add, &profile);
	bool has_weight = print_tree(view->out, &profile.tree, weight);
	profile_release(&profile);
	return has_weight;
}

struct trees {
	struct profile profile;
	struct line_tree lines;
};

static void add_call(void *context, struct call *call)
{
	struct trees *trees = context;
	profile_add(&trees->profile, call);
	line_tree_add(&trees->lines, call);
}

bool print_folded_stacks(struct view *view, struct inputs *inputs, enum folded_weight weight)
{
	if (view->grouping != GROUP_NOTHING)
		return print_folded_calls(view, inputs, weight);
	struct trees trees = {{.selection = &view->selection}, {.selection = &view->selection}};
	inputs_read_times(inputs, add_call, &trees);
	if (weight == WEIGHT_HOST || weight == WEIGHT_HOST_OR_CALLS)
		line_tree_add_samples(&trees.lines, inputs);
	bool has_weight = print_tree(view->out, &trees.lines.tree, weight);
	line_tree_release(&trees.lines);
	profile_release(&trees.profile);
	return has_weight;
}
