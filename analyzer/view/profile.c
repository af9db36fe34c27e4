#include "view/profile.h"

#include "common/call_text.h"
#include "common/profile_text.h"
#include "common/safe_text.h"
#include "view/json.h"

#include <inttypes.h>

#define ROW_LIMIT 120

/* Threads overlap, so their sum is no share of the wall time. */
static double wall_share(const struct profile *profile, const struct inputs *inputs)
{
	uint64_t wall_ns = inputs_wall_ns(inputs);
	return wall_ns ? (double)profile->busiest_thread_ns / (double)wall_ns : 0;
}

static void print_summary(FILE *out, const struct profile *profile, const struct inputs *inputs)
{
	fprintf(out, "%" PRIu64 " traced call%s took %s", profile->call_count,
		plural(profile->call_count), duration_text(profile->traced_ns).text);
	if (profile->thread_count > 1)
		fprintf(out, " on %zu threads; on the busiest, %s", profile->thread_count,
			duration_text(profile->busiest_thread_ns).text);
	fprintf(out, ", %.1f%% of the %s wall time\n", 100 * wall_share(profile, inputs),
		duration_text(inputs_wall_ns(inputs)).text);
}

/* Nobody should take the time of a launch for the time of its kernel. */
static void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs)
{
	const char *gap = inputs_fact(inputs, "cuda", "device_time_gap");
	if (inputs_have_device_time(inputs))
		fputs("Host time is spent in a call; device time is what the work that it launched "
		      "kept the GPU busy.\n",
		      out);
	else
		fputs("These are host times: for an asynchronous GPU call, the time to launch its "
		      "work.\n",
		      out);
	if (gap) {
		fputs(inputs_have_device_time(inputs) ? "Some device time is missing: "
						      : "There is no device time: ",
		      out);
		print_plain(out, gap);
		fputs(".\n", out);
	} else if (inputs_fact(inputs, "cuda", "driver_version") &&
		   !inputs_fact(inputs, "cuda", "device_time")) {
		fputs("Run with DIAGTRACE_GPU_TIME=1 to measure the time on the device.\n", out);
	}
}

bool print_profile_text(const struct view *view, const struct profile *profile,
			const struct inputs *inputs, size_t row_limit)
{
	if (inputs->count > 0)
		print_summary(view->out, profile, inputs);
	if (inputs->log_count > 0)
		fprintf(view->out, "%" PRIu64 " logged call%s\n", profile->logged_calls,
			plural(profile->logged_calls));
	if (profile->has_gpu_calls)
		print_meaning_of_gpu_times(view->out, inputs);
	if (profile->tree.root.child_count == 0)
		return false;
	fputc('\n', view->out);
	if (view->unfolded || view->flat)
		return print_profile_table(view->out, &profile->tree,
					   view->unfolded ? 0 : row_limit, &view->style);
	struct profile_tree folded = {0};
	profile_fold_recursion(&profile->tree, &folded);
	bool shortened = print_profile_table(view->out, &folded, row_limit, &view->style);
	profile_free(&folded);
	return shortened;
}

static cJSON *node_json(const struct profile_node *node)
{
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(node->key.name));
	json_add(object, "calls", json_count(node->calls));
	json_add(object, "total_ns", json_time(node->total_ns, node->is_measured));
	json_add(object, "self_ns",
		 json_time(profile_self_ns(node), node->is_measured || node->total_ns));
	json_add_device_time(object, node->device_ns);
	if (node->key.kernel)
		json_add(object, "kernel", json_text(node->key.kernel));
	if (node->key.is_query)
		json_add(object, "query", cJSON_CreateTrue());
	if (node->is_group)
		json_add(object, "group", cJSON_CreateTrue());
	if (node->unreturned_calls)
		json_add(object, "unreturned_calls", json_count(node->unreturned_calls));
	cJSON *children = json_add(object, "children", cJSON_CreateArray());
	for (size_t i = 0; i < node->child_count; i++)
		cJSON_AddItemToArray(children, node_json(node->children[i]));
	return object;
}

void print_profile_members(FILE *out, const struct profile *profile, const struct inputs *inputs)
{
	if (inputs->count > 0)
		fprintf(out,
			"\"wall_ns\":%" PRIu64 ",\"traced_ns\":%" PRIu64 ",\"wall_share\":%.6f,",
			inputs_wall_ns(inputs), profile->traced_ns, wall_share(profile, inputs));
	else
		fputs("\"wall_ns\":null,\"traced_ns\":null,\"wall_share\":null,", out);
	fputs("\"profile\":[", out);
	for (size_t i = 0; i < profile->tree.root.child_count; i++)
		json_print_element(out, i, node_json(profile->tree.root.children[i]));
	fputs("\n]", out);
}

void visit_profile(const struct profile_node *parent, FILE *out,
		   void (*visit)(FILE *out, const struct profile_node *node))
{
	for (size_t i = 0; i < parent->child_count; i++) {
		visit(out, parent->children[i]);
		visit_profile(parent->children[i], out, visit);
	}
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
	struct capture path;
	print_path(capture_start(&path), node);
	capture_to_csv_cell(&path, out);
}

void print_count_cells(FILE *out, const struct profile_node *node)
{
	fprintf(out, ",%" PRIu64, node->calls);
	print_time_cell(out, node->total_ns, node->is_measured);
	print_time_cell(out, profile_self_ns(node), node->is_measured || node->total_ns);
}

static void print_csv_row(FILE *out, const struct profile_node *node)
{
	unsigned depth = 0;
	for (const struct profile_node *above = node->parent; above->parent; above = above->parent)
		depth++;
	print_csv_cell(out, node->key.name);
	fprintf(out, ",%u", depth);
	print_count_cells(out, node);
	fprintf(out, ",%d,", node->key.is_query);
	print_path_cell(out, node);
	end_row_with_device_time(out, node->device_ns);
}

static void print_profile(const struct view *view, const struct profile *profile,
			  const struct inputs *inputs)
{
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_profile_members(view->out, profile, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		fputs("name,depth,calls,total_ns,self_ns,query,path,device_ns\n", view->out);
		visit_profile(&profile->tree.root, view->out, print_csv_row);
	} else if (print_profile_text(view, profile, inputs, ROW_LIMIT)) {
		fprintf(view->out, "%sThe cheapest rows are left out; --all shows them.%s\n",
			view->style.faint, view->style.reset);
	}
}

void view_profile(struct view *view, struct inputs *inputs)
{
	struct profile profile = {.selection = &view->selection, .grouping = view->grouping};
	inputs_read(inputs, profile_add, &profile);
	profile_finish(&profile.tree);
	if (view->flat) {
		struct profile flat = profile;
		flat.tree = (struct profile_tree){0};
		profile_flatten(&profile.tree, &flat.tree);
		print_profile(view, &flat, inputs);
		profile_free(&flat.tree);
	} else {
		print_profile(view, &profile, inputs);
	}
	profile_release(&profile);
}
