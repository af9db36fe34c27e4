#include "view/profile.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "common/call/profile_text.h"
#include "view/caveats.h"
#include "view/overhead.h"
#include "view/ranks.h"
#include "view/system/header.h"

#include <inttypes.h>
#include <stdlib.h>

#define ROW_LIMIT 120

struct shown_profile shown_profile_of(struct view *view, const struct inputs *inputs)
{
	return (struct shown_profile){
		.profile = {.selection = &view->selection, .grouping = view->grouping},
		.ranks = rank_profile_of(inputs, view->grouping),
	};
}

void shown_profile_add(void *context, struct call *call)
{
	struct shown_profile *shown = context;
	profile_add(&shown->profile, call);
	if (shown->ranks.balance.count > 0)
		rank_profile_add(&shown->ranks, call);
}

void shown_profile_finish(struct shown_profile *shown, const struct view *view)
{
	profile_reshaper *reshape = view->flat		   ? profile_flatten
				    : view_collapses(view) ? profile_collapse_recursion
							   : NULL;
	struct profile_tree *tree = reshape ? &shown->reshaped : &shown->profile.tree;
	profile_finish(&shown->profile.tree);
	if (reshape)
		reshape(&shown->profile.tree, tree);
	rank_profile_finish(&shown->ranks, tree, reshape);
	shown->tree = tree;
}

void shown_profile_release(struct shown_profile *shown)
{
	profile_release(&shown->profile);
	profile_free(&shown->reshaped);
	rank_profile_release(&shown->ranks);
}

/* This uses the busiest thread. Threads overlap, so their sum could exceed the wall time. */
static double wall_share(const struct profile *profile, const struct inputs *inputs)
{
	uint64_t wall_ns = longest_host_wall_ns(inputs);
	return wall_ns ? (double)profile->busiest_thread_ns / (double)wall_ns : 0;
}

uint64_t profile_run_ns(const struct profile *profile, const struct balance *balance,
			const struct inputs *inputs)
{
	size_t ranks = balance->count > 0 ? balance->count : 1;
	uint64_t run_ns = ranks * longest_host_wall_ns(inputs);
	bool fits = profile->thread_count <= ranks && profile->tree.root.total_ns <= run_ns;
	return fits && inputs->log_count == 0 ? run_ns : 0;
}

void print_profile_summary(FILE *out, const struct shown_profile *shown,
			   const struct inputs *inputs)
{
	if (inputs->count == 0)
		return;
	const struct profile *profile = &shown->profile;
	const struct balance *balance = &shown->ranks.balance;
	fprintf(out, "%" PRIu64 " traced call%s took %s", profile->call_count,
		plural(profile->call_count), duration_text(profile->traced_ns).text);
	if (balance_compares_ranks(balance))
		fprintf(out, " on %zu ranks; on the busiest thread, %s", balance->count,
			duration_text(profile->busiest_thread_ns).text);
	else if (profile->thread_count > 1)
		fprintf(out, " on %zu threads; on the busiest, %s", profile->thread_count,
			duration_text(profile->busiest_thread_ns).text);
	fprintf(out, ", %.1f%% of the %s wall time\n", 100 * wall_share(profile, inputs),
		duration_text(longest_host_wall_ns(inputs)).text);
	print_balance_text(out, balance);
}

bool print_profile_text(const struct view *view, const struct shown_profile *shown,
			const struct inputs *inputs, size_t row_limit)
{
	const struct profile *profile = &shown->profile;
	if (inputs->log_count > 0)
		fprintf(view->out, "%" PRIu64 " logged call%s\n", profile->logged_calls,
			plural(profile->logged_calls));
	if (profile->has_gpu_calls)
		print_meaning_of_gpu_times(view->out, inputs);
	if (profile->tree.root.child_count == 0)
		return false;
	fputc('\n', view->out);
	struct profile_columns columns = spread_columns(&shown->ranks);
	struct profile_layout layout = {
		.run_ns = profile_run_ns(profile, &shown->ranks.balance, inputs),
		.row_limit = view->shows_all ? 0 : row_limit,
		.columns = shown->ranks.parts ? &columns : NULL,
	};
	bool has_left_out = print_profile_table(view->out, shown->tree, layout, &view->style);
	print_overhead(view, &profile->tree, inputs);
	return has_left_out;
}

static void print_path(FILE *out, const struct profile_node *node)
{
	if (node->parent->parent) {
		print_path(out, node->parent);
		fputs(" > ", out);
	}
	fputs(node->key.name, out);
	if (node->key.kernel)
		fprintf(out, " %s", node->key.kernel);
}

char *profile_path_text(const struct profile_node *node)
{
	struct memstream path;
	print_path(memstream_open(&path), node);
	return memstream_close(&path);
}

static unsigned depth_of(const struct profile_node *node)
{
	unsigned depth = 0;
	for (const struct profile_node *above = node->parent; above->parent; above = above->parent)
		depth++;
	return depth;
}

struct cell profile_self_cell(const struct profile_node *node)
{
	return time_cell(profile_self_ns(node), node->is_measured || node->total_ns);
}

static struct cell ranks_cell(const struct rank_profile *ranks, const struct profile_node *node)
{
	return ranks->parts ? json_cell(spread_json(rank_profile_spread(ranks, node)))
			    : ABSENT_CELL;
}

static row_describer describe_node;

static struct cell children_cell(const struct rank_profile *ranks, const struct profile_node *node)
{
	cJSON *children = checked(cJSON_CreateArray());
	for (size_t i = 0; i < node->child_count; i++)
		cJSON_AddItemToArray(children, row_json(describe_node, ranks, node->children[i]));
	return json_cell(children);
}

/* JSON nests the nodes, while CSV gives each its depth and its path. */
static void describe_node(struct table *table, const void *row)
{
	const struct profile_node *node = row;
	const struct rank_profile *ranks = table->context;
	DATA_COLUMN(table, "name", text_cell(node->key.name));
	CSV_COLUMN(table, "depth", count_cell(depth_of(node)));
	DATA_COLUMN(table, "calls", count_cell(node->calls));
	DATA_COLUMN(table, "total_ns", time_cell(node->total_ns, node->is_measured));
	DATA_COLUMN(table, "self_ns", profile_self_cell(node));
	JSON_COLUMN(table, "device_ns", device_time_cell(node->device_ns));
	JSON_COLUMN(table, "worker_ns", optional(time_cell(node->worker_ns, false)));
	JSON_COLUMN(table, "kernel", optional(text_cell(node->key.kernel)));
	DATA_COLUMN(table, "query", flag_cell(node->key.is_query));
	JSON_COLUMN(table, "group", flag_cell(node->is_group));
	JSON_COLUMN(table, "unreturned_calls", optional(nonzero_cell(node->unreturned_calls)));
	JSON_COLUMN(table, "counted_calls", optional(nonzero_cell(node->counted_calls)));
	JSON_COLUMN(table, "replayed_calls", optional(nonzero_cell(node->replayed_calls)));
	JSON_COLUMN(table, "estimated", flag_cell(node->is_estimated));
	JSON_COLUMN(table, "self_estimated",
		    flag_cell(node->is_estimated || node->is_nested_estimated));
	JSON_COLUMN(table, "ranks", ranks_cell(ranks, node));
	JSON_COLUMN(table, "children", children_cell(ranks, node));
	CSV_COLUMN(table, "path", owned_text_cell(profile_path_text(node)));
	CSV_COLUMN(table, "device_ns", device_time_cell(node->device_ns));
	if (ranks->parts && table->format == FORMAT_CSV) {
		struct spread spread = node ? rank_profile_spread(ranks, node) : (struct spread){0};
		describe_spread(table, &spread);
	}
}

void print_profile_members(FILE *out, const struct shown_profile *shown,
			   const struct inputs *inputs)
{
	const struct profile *profile = &shown->profile;
	if (inputs->count > 0)
		fprintf(out,
			"\"wall_ns\":%" PRIu64 ",\"traced_ns\":%" PRIu64 ",\"wall_share\":%.6f,",
			longest_host_wall_ns(inputs), profile->traced_ns,
			wall_share(profile, inputs));
	else
		fputs("\"wall_ns\":null,\"traced_ns\":null,\"wall_share\":null,", out);
	if (shown->ranks.balance.count > 0) {
		fputs("\"ranks\":", out);
		json_print(out, balance_json(&shown->ranks.balance));
		fputc(',', out);
	}
	fputs("\"profile\":[", out);
	for (size_t i = 0; i < shown->tree->root.child_count; i++)
		json_print_element(
			out, i,
			row_json(describe_node, &shown->ranks, shown->tree->root.children[i]));
	fputs("\n]", out);
	print_caveats_member(out, inputs);
}

static void print_rows_under(struct table *table, const struct profile_node *parent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		table_print_row(table, parent->children[i]);
		print_rows_under(table, parent->children[i]);
	}
}

static bool has_estimates(const struct profile_node *node)
{
	for (size_t i = 0; i < node->child_count; i++)
		if (has_estimates(node->children[i]))
			return true;
	return node->is_estimated || node->is_nested_estimated;
}

static void describe_node_among_estimates(struct table *table, const void *row)
{
	const struct profile_node *node = row;
	describe_node(table, row);
	CSV_COLUMN(table, "counted_calls", count_cell(node->counted_calls));
	CSV_COLUMN(table, "estimated", flag_cell(node->is_estimated));
	CSV_COLUMN(table, "self_estimated",
		   flag_cell(node->is_estimated || node->is_nested_estimated));
}

static void print_csv(const struct view *view, const struct shown_profile *shown)
{
	row_describer *describe =
		has_estimates(&shown->tree->root) ? describe_node_among_estimates : describe_node;
	struct table table = table_of(view, describe, &shown->ranks);
	table_print_headings(&table);
	print_rows_under(&table, &shown->tree->root);
	char *missing = missing_ranks_text(&shown->ranks.balance);
	if (*missing && shown->ranks.parts)
		print_message("ranks with no trace among the inputs are left out: %s", missing);
	free(missing);
}

/* Scripts read the count of calls from the first line, so a warning comes after it. */
static void print_text(const struct view *view, const struct shown_profile *shown,
		       const struct inputs *inputs)
{
	print_profile_summary(view->out, shown, inputs);
	print_missing_calls(view, inputs);
	if (print_profile_text(view, shown, inputs, ROW_LIMIT))
		fprintf(view->out, "%sThe cheapest rows are left out; --all shows them.%s\n",
			view->style.faint, view->style.reset);
}

struct profile_part {
	struct shown_profile shown;
	struct selection selection;
};

static void *start_part(const void *context)
{
	const struct shown_profile *whole = context;
	struct profile_part *part = allocate(sizeof *part);
	part->selection = selection_like(whole->profile.selection);
	part->shown.profile.selection = &part->selection;
	part->shown.profile.grouping = whole->profile.grouping;
	part->shown.ranks = rank_profile_like(&whole->ranks);
	return part;
}

static void merge_part(void *totals, void *part)
{
	struct shown_profile *shown = totals;
	const struct shown_profile *later = part;
	profile_merge(&shown->profile, &later->profile);
	rank_profile_merge(&shown->ranks, &shown->profile.tree, &later->ranks);
}

static void free_part(void *item)
{
	struct profile_part *part = item;
	shown_profile_release(&part->shown);
	hash_table_free(&part->selection.verdicts, NULL);
	free(part);
}

void view_profile(struct view *view, struct inputs *inputs)
{
	static const struct reducer reducer = {SUM_CALLS_OF_A_SITE, start_part, shown_profile_add,
					       merge_part, free_part};

	struct shown_profile shown = shown_profile_of(view, inputs);
	/* Looking up a site's name is not thread-safe, and a part may end before a handle is made.
	 */
	if (view->grouping == GROUP_BY_SITE || view->grouping == GROUP_BY_HANDLE)
		inputs_read_times(inputs, shown_profile_add, &shown);
	else
		inputs_reduce(inputs, &reducer, &shown);
	shown_profile_finish(&shown, view);
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_profile_members(view->out, &shown, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view, &shown);
		warn_of_caveats(inputs);
	} else {
		print_text(view, &shown, inputs);
	}
	shown_profile_release(&shown);
}
