/* `diff` for programs to read. */
#include "view/diff.h"

#include "base/json.h"
#include "common/base/safe_text.h"

#include <math.h>

static const char *const change_names[] = {"same", "changed", "new", "vanished"};

static const char *const side_keys[SIDE_COUNT] = {"a", "b"};

static size_t rows_wanted(const struct view *view, const struct change_list *list)
{
	return view->top && view->top < list->count ? view->top : list->count;
}

static bool is_timed(const struct work *work)
{
	return !isnan(work_amount(work, METRIC_TIME));
}

static cJSON *work_json(const struct work *work)
{
	cJSON *object = cJSON_CreateObject();
	json_add(object, "calls", json_count(work->calls));
	json_add(object, "total_ns", json_time(work->host_ns, is_timed(work)));
	json_add_device_time(object, work->device_ns);
	return object;
}

static void add_path(cJSON *path, const struct change *change)
{
	if (change->caller)
		add_path(path, change->caller);
	cJSON_AddItemToArray(path, json_text(change->name));
}

static cJSON *arguments_json(const struct change *change)
{
	const struct routine *routine = change->shape->routine;
	cJSON *args = json_shape_arguments(routine, change->shape->inputs);
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field) && (change->ignored_words >> field->word & 1))
			cJSON_ReplaceItemInObjectCaseSensitive(args, field->name,
							       cJSON_CreateNull());
	return args;
}

static double delta_calls(const struct work *before, const struct work *after)
{
	return (double)after->calls - (double)before->calls;
}

static cJSON *change_json(const struct change *change)
{
	const struct profile_node *node = change->nodes[change->nodes[BEFORE] ? BEFORE : AFTER];
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(change->name));
	if (node)
		add_path(json_add(object, "path", cJSON_CreateArray()), change);
	else
		json_add(object, "args", arguments_json(change));
	if (node && node->key.kernel)
		json_add(object, "kernel", json_text(node->key.kernel));
	if (!node && change->shape->args_dropped)
		json_add(object, "pooled", cJSON_CreateTrue());
	if (change->is_query)
		json_add(object, "query", cJSON_CreateTrue());
	json_add(object, "change", json_text(change_names[change->kind]));
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct work *work = &change->work[side];
		cJSON *amounts = json_add(object, side_keys[side], work_json(work));
		if (node)
			json_add(amounts, "self_ns",
				 json_time(change->nodes[side]
						   ? profile_self_ns(change->nodes[side])
						   : 0,
					   is_timed(work)));
	}
	json_add(object, "delta_calls",
		 cJSON_CreateNumber(delta_calls(&change->work[BEFORE], &change->work[AFTER])));
	json_add(object, "delta_ns", cJSON_CreateNumber(change->delta_ns));
	return object;
}

static cJSON *total_json(const struct diff_report *report)
{
	cJSON *total = cJSON_CreateObject();
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct compared_run *run = &report->comparison.runs[side];
		cJSON *amounts = json_add(total, side_keys[side], work_json(&run->total));
		json_add(amounts, "flops", cJSON_CreateNumber(run->total.flops));
		json_add(amounts, "input", json_text(report->names[side]));
	}
	cJSON *percent = json_add(total, "percent", cJSON_CreateObject());
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		json_add(percent, metric_names[metric],
			 json_measure(growth_of_total(&report->comparison, metric)));
	return total;
}

static cJSON *system_changes_json(const struct system_changes *system)
{
	cJSON *list = system->are_comparable ? cJSON_CreateArray() : cJSON_CreateNull();
	for (size_t i = 0; i < system->count; i++) {
		cJSON *object = json_append_object(list);
		json_add(object, "section", json_text(system->changes[i]->section));
		json_add(object, "key", json_text(system->changes[i]->key));
		for (enum side side = BEFORE; side < SIDE_COUNT; side++)
			json_add(object, side_keys[side],
				 json_text(system->changes[i]->values[side]));
	}
	return list;
}

static void print_json_list(const struct view *view, const char *key,
			    const struct change_list *list)
{
	fprintf(view->out, ",\n\"%s\":[", key);
	for (size_t i = 0; i < rows_wanted(view, list); i++)
		json_print_element(view->out, i, change_json(list->changes[i]));
	fputs("\n]", view->out);
}

void print_diff_json(const struct view *view, const struct diff_report *report)
{
	fputs("{\"total\":", view->out);
	json_print(view->out, total_json(report));
	fputs(",\n\"system\":", view->out);
	json_print(view->out, system_changes_json(&report->system));
	print_json_list(view, "paths", &report->comparison.paths);
	print_json_list(view, "shapes", &report->comparison.shapes);
	fputs("}\n", view->out);
}

static void print_amount_cells(FILE *out, const struct work *before, const struct work *after)
{
	fprintf(out, ",%" PRIu64 ",%" PRIu64, before->calls, after->calls);
	print_time_cell(out, before->host_ns, is_timed(before));
	print_time_cell(out, after->host_ns, is_timed(after));
	print_time_cell(out, before->device_ns, false);
	print_time_cell(out, after->device_ns, false);
	fputc(',', out);
	if (is_timed(before) && is_timed(after))
		fprintf(out, "%.0f",
			work_amount(after, METRIC_TIME) - work_amount(before, METRIC_TIME));
	fputs(",,\n", out);
}

static void print_csv_list(const struct view *view, const char *kind,
			   const struct change_list *list)
{
	for (size_t i = 0; i < rows_wanted(view, list); i++) {
		const struct change *change = list->changes[i];
		fputs(kind, view->out);
		print_next_csv_cell(view->out, change->name);
		print_next_csv_cell(view->out, change->label);
		fprintf(view->out, ",%d,%s", change->is_query, change_names[change->kind]);
		print_amount_cells(view->out, &change->work[BEFORE], &change->work[AFTER]);
	}
}

void print_diff_csv(const struct view *view, const struct diff_report *report)
{
	FILE *out = view->out;
	const struct comparison *comparison = &report->comparison;
	fputs("kind,name,detail,query,change,a_calls,b_calls,a_total_ns,b_total_ns,a_device_ns,"
	      "b_device_ns,delta_ns,a_value,b_value\ntotal,,,,",
	      out);
	print_amount_cells(out, &comparison->runs[BEFORE].total, &comparison->runs[AFTER].total);
	print_csv_list(view, "path", &comparison->paths);
	print_csv_list(view, "shape", &comparison->shapes);
	for (size_t i = 0; i < report->system.count; i++) {
		const struct system_change *change = report->system.changes[i];
		fprintf(out, "system,%s", change->section);
		print_next_csv_cell(out, change->key);
		fputs(",,changed,,,,,,,", out);
		print_next_csv_cell(out, change->values[BEFORE]);
		print_next_csv_cell(out, change->values[AFTER]);
		fputc('\n', out);
	}
}
