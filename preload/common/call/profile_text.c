#include "common/call/profile_text.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <inttypes.h>

#define HOT_SHARE 0.2
#define LONGEST_KERNEL_NAME 100

struct table {
	FILE *out;
	const struct text_style *style;
	const struct profile_columns *columns;
	uint64_t whole_ns;
	uint64_t least_ns; /* the least time of a node that is shown */
	size_t rows_left;
	bool has_device_time;
	bool whole_names;
	bool sums_the_rest;
	bool shortened;
	bool has_estimates;
};

static int descending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;
	return (a < b) - (a > b);
}

/* The time of the node that ranks so. No child takes longer than its parent, so the nodes with at
 * least this time form a tree. */
static uint64_t time_of_rank(const struct profile_tree *tree, size_t rank)
{
	if (rank == 0 || tree->nodes.count <= rank)
		return 0;
	uint64_t *times = allocate(tree->nodes.count * sizeof *times);
	size_t count = 0;
	for (size_t i = 0; i < tree->nodes.capacity; i++) {
		const struct profile_node *node = tree->nodes.entries[i].item;
		if (node)
			times[count++] = profile_cost_ns(node);
	}
	sort_array(times, count, sizeof *times, descending);
	uint64_t time = times[rank - 1];
	deallocate(times);
	return time;
}

static double share_of(const struct table *table, uint64_t ns)
{
	return table->whole_ns ? (double)ns / (double)table->whole_ns : 0;
}

static void print_time(FILE *out, uint64_t ns, bool is_known, bool is_estimated)
{
	char text[sizeof(struct short_text) + 1];
	(void)snprintf(text, sizeof text, "%s%s", is_estimated ? "~" : "", duration_text(ns).text);
	fprintf(out, " %9s", is_known ? text : "-");
}

static void print_numbers(struct table *table, const struct profile_node *node, int depth)
{
	bool timed = node->is_measured || node->total_ns;
	fprintf(table->out, "%10" PRIu64, node->calls);
	print_time(table->out, node->total_ns, timed, node->is_estimated);
	print_time(table->out, node->nested_ns, node->nested_ns > 0, node->is_nested_estimated);
	table->has_estimates |= node->is_estimated || node->is_nested_estimated;
	if (timed)
		fprintf(table->out, " %6.1f%%", 100 * share_of(table, node->total_ns));
	else
		fprintf(table->out, " %7s", "-");
	if (table->has_device_time)
		fprintf(table->out, " %9s",
			node->device_ns ? duration_text(node->device_ns).text : "-");
	if (table->columns)
		table->columns->print_cells(table->out, table->columns->context, node);
	fprintf(table->out, "  %*s", 2 * depth, "");
}

static void print_row(struct table *table, const struct profile_node *node, int depth)
{
	FILE *out = table->out;
	const struct text_style *style = table->style;
	bool hot = share_of(table, profile_self_ns(node)) >= HOT_SHARE;
	print_numbers(table, node, depth);
	fputs(node->is_group ? style->heading : hot ? style->hot : "", out);
	print_plain(out, node->key.name);
	if (node->key.kernel) {
		fputc(' ', out);
		print_shortened(out, node->key.kernel,
				table->whole_names ? SIZE_MAX : LONGEST_KERNEL_NAME);
	}
	fputs(node->is_group || hot ? style->reset : "", out);
	if (node->key.is_query)
		fprintf(out, " %s(workspace query)%s", style->faint, style->reset);
	if (node->recursive_calls)
		fprintf(out, " %s(%" PRIu64 " recursive)%s", style->faint, node->recursive_calls,
			style->reset);
	if (node->worker_ns)
		fprintf(out, " %s(%s on worker threads)%s", style->faint,
			duration_text(node->worker_ns).text, style->reset);
	if (node->unreturned_calls)
		fprintf(out, " %s(%" PRIu64 " with no return)%s", style->alarm,
			node->unreturned_calls, style->reset);
	fputc('\n', out);
}

static void print_tail(struct table *table, const struct profile_node *parent, size_t first,
		       int depth)
{
	struct profile_node tail = {0};
	for (size_t i = first; i < parent->child_count; i++) {
		profile_add_estimates(&tail, parent->children[i]);
		tail.calls += parent->children[i]->calls;
		tail.total_ns += parent->children[i]->total_ns;
		tail.nested_ns += parent->children[i]->nested_ns;
		tail.device_ns += parent->children[i]->device_ns;
	}
	fputs(table->style->faint, table->out);
	print_numbers(table, &tail, depth);
	fprintf(table->out, "... %zu more%s\n", parent->child_count - first, table->style->reset);
}

static void print_children(struct table *table, const struct profile_node *parent, int depth)
{
	size_t shown = 0;
	for (; shown < parent->child_count; shown++) {
		const struct profile_node *node = parent->children[shown];
		if (profile_cost_ns(node) < table->least_ns || table->rows_left == 0)
			break;
		table->rows_left--;
		print_row(table, node, depth);
		print_children(table, node, depth + 1);
	}
	if (shown == parent->child_count)
		return;
	table->shortened = true;
	if (!table->sums_the_rest)
		return;
	if (shown + 1 == parent->child_count && (shown > 0 || depth == 0))
		print_row(table, parent->children[shown], depth);
	else if (shown > 0 || depth == 0)
		print_tail(table, parent, shown, depth);
}

bool print_profile_table(FILE *out, const struct profile_tree *tree, struct profile_layout layout,
			 const struct text_style *style)
{
	uint64_t run_ns = layout.run_ns;
	uint64_t least_ns = time_of_rank(tree, layout.row_limit);
	/* Twice the limit leaves room for ties, and still bounds a profile that is all ties. */
	size_t most_rows = layout.least_ns ? layout.row_limit : 2 * layout.row_limit;
	struct table table = {
		.out = out,
		.style = style,
		.columns = layout.columns,
		.whole_ns = run_ns ? run_ns : tree->root.total_ns,
		.least_ns = least_ns > layout.least_ns ? least_ns : layout.least_ns,
		.rows_left = most_rows ? most_rows : SIZE_MAX,
		.has_device_time = tree->root.device_ns > 0,
		.whole_names = layout.row_limit == 0,
		.sums_the_rest = layout.least_ns == 0,
	};
	fprintf(out, "%s%10s %9s %9s %7s%s", style->heading, "calls",
		table.has_device_time ? "host" : "total", "nested", run_ns ? "% run" : "% table",
		table.has_device_time ? "    device" : "");
	if (table.columns)
		table.columns->print_headings(out);
	fprintf(out, "  function%s\n", style->reset);
	print_children(&table, &tree->root, 0);
	if (table.has_estimates)
		fprintf(out,
			"%s~ Only counted. Each poll is timed, but the time of tiny nested calls "
			"is "
			"estimated.%s\n",
			style->faint, style->reset);
	return table.shortened;
}
