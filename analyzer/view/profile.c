#include "view/profile.h"

#include "base/message.h"
#include "common/base/safe_text.h"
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

/* Threads overlap, so their sum is no share of the wall time. */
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

static void print_summary(FILE *out, const struct shown_profile *shown, const struct inputs *inputs)
{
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
	if (inputs->count > 0)
		print_summary(view->out, shown, inputs);
	if (inputs->log_count > 0)
		fprintf(view->out, "%" PRIu64 " logged call%s\n", profile->logged_calls,
			plural(profile->logged_calls));
	if (profile->has_gpu_calls)
		print_meaning_of_gpu_times(view->out, inputs);
	if (profile->tree.root.child_count == 0)
		return false;
	fputc('\n', view->out);
	struct profile_columns columns = spread_columns(&shown->ranks);
	uint64_t run_ns = profile_run_ns(profile, &shown->ranks.balance, inputs);
	bool has_left_out = print_wide_profile_table(view->out, shown->tree, run_ns,
						     view->shows_all ? 0 : row_limit, &view->style,
						     shown->ranks.parts ? &columns : NULL);
	print_overhead(view, &profile->tree, inputs);
	return has_left_out;
}

static cJSON *node_json(const struct rank_profile *ranks, const struct profile_node *node)
{
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(node->key.name));
	json_add(object, "calls", json_count(node->calls));
	json_add(object, "total_ns", json_time(node->total_ns, node->is_measured));
	json_add(object, "self_ns",
		 json_time(profile_self_ns(node), node->is_measured || node->total_ns));
	json_add_device_time(object, node->device_ns);
	if (node->worker_ns)
		json_add(object, "worker_ns", json_count(node->worker_ns));
	if (node->key.kernel)
		json_add(object, "kernel", json_text(node->key.kernel));
	if (node->key.is_query)
		json_add(object, "query", cJSON_CreateTrue());
	if (node->is_group)
		json_add(object, "group", cJSON_CreateTrue());
	if (node->unreturned_calls)
		json_add(object, "unreturned_calls", json_count(node->unreturned_calls));
	if (ranks->parts)
		json_add(object, "ranks", spread_json(rank_profile_spread(ranks, node)));
	cJSON *children = json_add(object, "children", cJSON_CreateArray());
	for (size_t i = 0; i < node->child_count; i++)
		cJSON_AddItemToArray(children, node_json(ranks, node->children[i]));
	return object;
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
		json_print_element(out, i, node_json(&shown->ranks, shown->tree->root.children[i]));
	fputs("\n]", out);
	print_caveats_member(out, inputs);
}

static void print_rows_under(FILE *out, const struct rank_profile *ranks,
			     const struct profile_node *parent,
			     void (*start_row)(FILE *out, const struct profile_node *node))
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];
		start_row(out, node);
		print_time_cell(out, node->device_ns, false);
		if (ranks->parts)
			print_spread_cells(out, rank_profile_spread(ranks, node));
		fputc('\n', out);
		print_rows_under(out, ranks, node, start_row);
	}
}

void print_profile_rows(FILE *out, const struct shown_profile *shown,
			void (*start_row)(FILE *out, const struct profile_node *node))
{
	print_rows_under(out, &shown->ranks, &shown->tree->root, start_row);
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

void print_path_cell(FILE *out, const struct profile_node *node)
{
	struct memstream path;
	print_path(memstream_open(&path), node);
	memstream_to_csv_cell(&path, out);
}

void print_count_cells(FILE *out, const struct profile_node *node)
{
	fprintf(out, ",%" PRIu64, node->calls);
	print_time_cell(out, node->total_ns, node->is_measured);
	print_time_cell(out, profile_self_ns(node), node->is_measured || node->total_ns);
}

static void start_csv_row(FILE *out, const struct profile_node *node)
{
	unsigned depth = 0;
	for (const struct profile_node *above = node->parent; above->parent; above = above->parent)
		depth++;
	print_csv_cell(out, node->key.name);
	fprintf(out, ",%u", depth);
	print_count_cells(out, node);
	fprintf(out, ",%d,", node->key.is_query);
	print_path_cell(out, node);
}

static void print_csv(FILE *out, const struct shown_profile *shown)
{
	fprintf(out, "name,depth,calls,total_ns,self_ns,query,path,device_ns%s\n",
		shown->ranks.parts ? SPREAD_CSV_HEADINGS : "");
	print_profile_rows(out, shown, start_csv_row);
	char *missing = missing_ranks_text(&shown->ranks.balance);
	if (*missing && shown->ranks.parts)
		print_message("ranks with no trace among the inputs are left out: %s", missing);
	free(missing);
}

void view_profile(struct view *view, struct inputs *inputs)
{
	struct shown_profile shown = shown_profile_of(view, inputs);
	inputs_read_times(inputs, shown_profile_add, &shown);
	shown_profile_finish(&shown, view);
	if (view->format == FORMAT_TEXT)
		print_missing_calls(view, inputs);
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_profile_members(view->out, &shown, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view->out, &shown);
		warn_of_caveats(inputs);
	} else if (print_profile_text(view, &shown, inputs, ROW_LIMIT)) {
		fprintf(view->out, "%sThe cheapest rows are left out; --all shows them.%s\n",
			view->style.faint, view->style.reset);
	}
	shown_profile_release(&shown);
}
