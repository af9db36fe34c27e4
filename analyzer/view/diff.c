#include "view/diff.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "source/source_text.h"
#include "view/places.h"
#include "view/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define ROW_LIMIT 15
#define FEWEST_OF_EACH_KIND 5
#define LONGEST_LABEL 300
#define LONGEST_SOURCE_TEXT 60
#define LEAST_SHARE_OF_LINES 0.01
#define LONGEST_VALUE 200
#define LONGEST_ON_ONE_LINE 60
#define LARGEST_PERCENTAGE 1000

static const char *const change_names[] = {"same", "changed", "new", "vanished"};

static const char *const side_keys[SIDE_COUNT] = {"a", "b"};

/* A call path or a shape. CSV also has a row for the totals, and one for each change of system. */
struct diff_row {
	const char *kind;
	const char *name;
	const char *detail;
	const char *change_name;
	const struct change *change;	/* only for a path or a shape */
	const struct work *work;	/* one for each side; NULL for a change of system */
	const char *values[SIDE_COUNT]; /* only for a change of system */
};

static struct short_text time_text(double ns, bool with_sign)
{
	struct short_text result = {"-"};
	if (!isnan(ns))
		snprintf(result.text, sizeof result.text, "%s%.32s",
			 !with_sign || ns == 0 ? ""
			 : ns > 0	       ? "+"
					       : "-",
			 duration_text((uint64_t)fmin(fabs(ns), 0x1p63)).text);
	return result;
}

static struct short_text ratio_text(double before, double after)
{
	struct short_text result = {"-"};
	double percent = before == after ? 0 : 100 * (after - before) / before;
	if (isfinite(percent) && percent < LARGEST_PERCENTAGE)
		snprintf(result.text, sizeof result.text, before == after ? "%.0f%%" : "%+.1f%%",
			 percent);
	else if (isfinite(percent))
		snprintf(result.text, sizeof result.text, "x%.0f", after / before);
	return result;
}

static struct short_text count_text(double count, const char *format)
{
	struct short_text result = {"-"};
	if (!isnan(count))
		snprintf(result.text, sizeof result.text, format, count);
	return result;
}

static void print_totals(const struct view *view, const struct diff_report *report)
{
	FILE *out = view->out;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		fprintf(out, "%s%c%s  ", view->style.heading, 'A' + side, view->style.reset);
		print_plain(out, report->names[side]);
		fputc('\n', out);
	}
	fprintf(out, "\n%s%-16s %12s %12s %9s%s\n", view->style.heading, "Outermost calls", "A",
		"B", "change", view->style.reset);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		double amounts[SIDE_COUNT];
		fprintf(out, "  %-14s", metric_names[metric]);
		for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
			amounts[side] = work_amount(&report->comparison.runs[side].total, metric);
			fprintf(out, " %12s",
				metric == METRIC_TIME
					? time_text(amounts[side], false).text
					: count_text(amounts[side],
						     metric == METRIC_CALLS ? "%.0f" : "%.4g")
						  .text);
		}
		fprintf(out, " %9s\n", ratio_text(amounts[BEFORE], amounts[AFTER]).text);
	}
	if (report->comparison.has_device_time)
		fputs("Each time is the larger of the host's and the device's.\n", out);
}

static void print_value(const struct view *view, const char *before,
			const struct system_change *change, enum side side)
{
	const char *value = change->values[side];
	bool is_variable = isupper((unsigned char)change->key[0]);
	fputs(before, view->out);
	print_shortened(view->out,
			value	      ? value
			: is_variable ? "not set"
				      : "unknown",
			view->shows_all ? SIZE_MAX : LONGEST_VALUE);
}

static size_t length_of(const char *value)
{
	return value ? strlen(value) : 0;
}

static void print_system(const struct view *view, const struct system_changes *system)
{
	FILE *out = view->out;
	fprintf(out, "\n%sSystem%s\n", view->style.heading, view->style.reset);
	if (system->count == 0)
		fputs(system->are_comparable ? "  no recorded difference\n"
					     : "  not compared, since a log does not record it\n",
		      out);
	for (size_t i = 0; i < system->count; i++) {
		const struct system_change *change = system->changes[i];
		char *const *values = change->values;
		bool fits =
			length_of(values[BEFORE]) + length_of(values[AFTER]) <= LONGEST_ON_ONE_LINE;
		fprintf(out, "  %-12s ", change->section);
		print_plain(out, change->key);
		print_value(view, fits ? ": " : "\n                 A: ", change, BEFORE);
		print_value(view, fits ? " -> " : "\n                 B: ", change, AFTER);
		fputc('\n', out);
	}
}

static bool is_on_one_side(const struct change *change)
{
	return change->kind == CHANGE_NEW || change->kind == CHANGE_VANISHED;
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

/* NULL for a shape. */
static const struct profile_node *node_of(const struct change *change)
{
	return change->nodes[change->nodes[BEFORE] ? BEFORE : AFTER];
}

static struct cell path_cell(const struct change *change)
{
	if (!node_of(change))
		return ABSENT_CELL;
	cJSON *path = checked(cJSON_CreateArray());
	add_path(path, change);
	return json_cell(path);
}

static struct cell arguments_cell(const struct change *change)
{
	return node_of(change) ? ABSENT_CELL : json_cell(arguments_json(change));
}

static struct cell kernel_cell(const struct change *change)
{
	return node_of(change) ? optional(text_cell(node_of(change)->key.kernel)) : ABSENT_CELL;
}

static struct cell pooled_cell(const struct change *change)
{
	return flag_cell(!node_of(change) && change->shape->args_dropped);
}

static struct cell side_cell(const struct change *change, enum side side)
{
	const struct work *work = &change->work[side];
	const struct profile_node *node = change->nodes[side];
	cJSON *amounts = work_json(work);
	if (node_of(change))
		json_add(amounts, "self_ns",
			 json_time(node ? profile_self_ns(node) : 0, is_timed(work)));
	return json_cell(amounts);
}

static struct cell calls_cell(const struct diff_row *row, enum side side)
{
	return row->work ? count_cell(row->work[side].calls) : ABSENT_CELL;
}

static struct cell host_cell(const struct diff_row *row, enum side side)
{
	return row->work ? time_cell(row->work[side].host_ns, is_timed(&row->work[side]))
			 : ABSENT_CELL;
}

static struct cell device_cell(const struct diff_row *row, enum side side)
{
	return row->work ? device_time_cell(row->work[side].device_ns) : ABSENT_CELL;
}

static struct cell delta_cell(const struct diff_row *row, enum metric metric)
{
	if (!row->work)
		return ABSENT_CELL;
	return number_cell(work_amount(&row->work[AFTER], metric) -
				   work_amount(&row->work[BEFORE], metric),
			   "%.0f");
}

/* The time that text shows: the larger of the host's and the device's, or NaN. */
static double time_on(const struct change *change, enum side side)
{
	return change->is_present[side] ? work_amount(&change->work[side], METRIC_TIME) : NAN;
}

static struct cell time_text_cell(double ns, bool with_sign)
{
	return owned_text_cell(checked(strdup(time_text(ns, with_sign).text)));
}

static struct cell ratio_cell(const struct change *change)
{
	if (is_on_one_side(change))
		return text_cell(change_names[change->kind]);
	return owned_text_cell(
		checked(strdup(ratio_text(time_on(change, BEFORE), time_on(change, AFTER)).text)));
}

static void print_label(const struct view *view, const struct change *change)
{
	print_shortened(view->out, change->label, view->shows_all ? SIZE_MAX : LONGEST_LABEL);
	if (change->is_query)
		fprintf(view->out, " %s(workspace query)%s", view->style.faint, view->style.reset);
	const struct line_totals *line = change->lines[change->lines[AFTER] ? AFTER : BEFORE];
	const char *text = line ? source_text(line->source) : NULL;
	if (text) {
		fprintf(view->out, "  %s", view->style.faint);
		print_shortened(view->out, text, view->shows_all ? SIZE_MAX : LONGEST_SOURCE_TEXT);
		fputs(view->style.reset, view->out);
	}
}

struct diff_table_context {
	const struct view *view;
	const char *kind; /* "line", "path" or "shape", which heads the last column of text */
};

static void describe_change(struct table *table, const void *item)
{
	const struct diff_row *row = item;
	const struct diff_table_context *context = table->context;
	CSV_COLUMN(table, "kind", text_cell(row->kind));
	DATA_COLUMN(table, "name", text_cell(row->name));
	CSV_COLUMN(table, "detail", text_cell(row->detail));
	JSON_COLUMN(table, "path", path_cell(row->change));
	JSON_COLUMN(table, "args", arguments_cell(row->change));
	JSON_COLUMN(table, "kernel", kernel_cell(row->change));
	JSON_COLUMN(table, "pooled", pooled_cell(row->change));
	DATA_COLUMN(table, "query", row->change ? flag_cell(row->change->is_query) : ABSENT_CELL);
	DATA_COLUMN(table, "change", text_cell(row->change_name));
	TEXT_COLUMN(table, "change", 9, time_text_cell(row->change->delta_ns, true));
	TEXT_COLUMN(table, "", 9, ratio_cell(row->change));
	TEXT_COLUMN(table, "time A", 9, time_text_cell(time_on(row->change, BEFORE), false));
	TEXT_COLUMN(table, "time B", 9, time_text_cell(time_on(row->change, AFTER), false));
	JSON_COLUMN(table, "a", side_cell(row->change, BEFORE));
	JSON_COLUMN(table, "b", side_cell(row->change, AFTER));
	NAMED_COLUMN(table, NULL, "a_calls", "calls A", 10, calls_cell(row, BEFORE));
	NAMED_COLUMN(table, NULL, "b_calls", "calls B", 10, calls_cell(row, AFTER));
	CSV_COLUMN(table, "a_total_ns", host_cell(row, BEFORE));
	CSV_COLUMN(table, "b_total_ns", host_cell(row, AFTER));
	CSV_COLUMN(table, "a_device_ns", device_cell(row, BEFORE));
	CSV_COLUMN(table, "b_device_ns", device_cell(row, AFTER));
	JSON_COLUMN(table, "delta_calls", delta_cell(row, METRIC_CALLS));
	DATA_COLUMN(table, "delta_ns", delta_cell(row, METRIC_TIME));
	CSV_COLUMN(table, "a_value", text_cell(row->values[BEFORE]));
	CSV_COLUMN(table, "b_value", text_cell(row->values[AFTER]));
	LAST_TEXT_COLUMN(table, context->kind, print_label(context->view, row->change));
}

static void print_change(struct table *table, const char *kind, const struct change *change)
{
	struct diff_row row = {
		.kind = kind,
		.name = change->name,
		.detail = change->label,
		.change_name = change_names[change->kind],
		.change = change,
		.work = change->work,
	};
	table_print_row(table, &row);
}

/* The callees of a new or vanished call are left out, since they must be new or vanished too.
 * So is a row with as many calls as before, and a change of less than `least_ns`. */
static void print_text_table(const struct view *view, const char *title, const char *kind,
			     const struct change_list *list, double least_ns)
{
	struct diff_table_context context = {view, kind};
	struct table table = table_of(view, describe_change, &context);
	table.style.heading = view->style.faint;
	size_t room = view->top ? view->top : view->shows_all ? SIZE_MAX : ROW_LIMIT;
	size_t room_for_each_kind = view->top ? 0 : FEWEST_OF_EACH_KIND;
	size_t shown_of_kind[CHANGE_VANISHED + 1] = {0};
	size_t left_out[CHANGE_VANISHED + 1] = {0};
	size_t shown = 0;
	fprintf(view->out, "\n%s%s%s\n", view->style.heading, title, view->style.reset);
	for (size_t i = 0; i < list->count; i++) {
		const struct change *change = list->changes[i];
		bool is_implied =
			!view->shows_all && change->caller && is_on_one_side(change->caller);
		bool is_noise = change->work[BEFORE].calls == change->work[AFTER].calls &&
				fabs(change->delta_ns) < least_ns;
		bool has_room = shown < room || shown_of_kind[change->kind] < room_for_each_kind;
		if (change->kind == CHANGE_NONE || is_implied || !has_room || is_noise) {
			left_out[change->kind]++;
			continue;
		}
		shown_of_kind[change->kind]++;
		if (shown++ == 0)
			table_print_headings(&table);
		print_change(&table, kind, change);
	}
	if (left_out[CHANGE_NONE] == list->count)
		fputs("  no change\n", view->out);
	else if (shown + left_out[CHANGE_NONE] < list->count)
		fprintf(view->out,
			"%s  ... and %zu changed, %zu new, %zu vanished; --all shows them%s\n",
			view->style.faint, left_out[CHANGE_IN_AMOUNT], left_out[CHANGE_NEW],
			left_out[CHANGE_VANISHED], view->style.reset);
}

/* Lines that few samples fell on come and go by chance, so small changes are left out. */
static void print_lines_text(const struct view *view, const struct comparison *comparison)
{
	const struct change_list *list = &comparison->lines;
	double total_ns = 0;
	for (size_t i = 0; i < list->count; i++)
		total_ns +=
			fmax(time_on(list->changes[i], BEFORE), time_on(list->changes[i], AFTER));
	bool is_noisy = comparison->has_wall_time && !view->shows_all && !view->top;
	if (list->count > 0)
		print_text_table(view,
				 comparison->has_wall_time ? "By line (wall time, from samples)"
							   : "By line (time in traced calls)",
				 "line", list, is_noisy ? LEAST_SHARE_OF_LINES * total_ns : 0);
}

static void print_text(const struct view *view, const struct diff_report *report)
{
	print_totals(view, report);
	print_system(view, &report->system);
	print_lines_text(view, &report->comparison);
	print_text_table(view, "By call path", "path", &report->comparison.paths, 0);
	print_text_table(view, "By shape", "shape", &report->comparison.shapes, 0);
}

static void print_changes(struct table *table, const char *kind, const struct change_list *list,
			  size_t top)
{
	for (size_t i = 0; i < list->count && (!top || i < top); i++)
		print_change(table, kind, list->changes[i]);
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
	struct diff_table_context context = {.view = view};
	struct table table = table_of(view, describe_change, &context);
	fprintf(view->out, ",\n\"%s\":[", key);
	print_changes(&table, NULL, list, view->top);
	fputs("\n]", view->out);
}

static cJSON *line_side_json(const struct comparison *comparison, const struct change *change,
			     enum side side)
{
	const struct line_totals *line = change->lines[side];
	if (!line)
		return cJSON_CreateNull();
	cJSON *object = source_json(line->source);
	json_add(object, "calls", json_count(line->calls));
	json_add(object, "traced_ns", json_count(line->traced_ns));
	json_add(object, "wall_ns",
		 json_time(line->wall_ns, comparison->runs[side].lines.has_samples &&
						  line->source->file->language == SOURCE_PYTHON));
	json_add_device_time(object, change->work[side].device_ns);
	return object;
}

static void print_lines_json(const struct view *view, const struct comparison *comparison)
{
	fprintf(view->out, ",\n\"lines\":%s", comparison->has_lines ? "[" : "null");
	for (size_t i = 0; i < comparison->lines.count && (!view->top || i < view->top); i++) {
		const struct change *change = comparison->lines.changes[i];
		cJSON *object = cJSON_CreateObject();
		json_add(object, "change", json_text(change_names[change->kind]));
		for (enum side side = BEFORE; side < SIDE_COUNT; side++)
			json_add(object, side_keys[side], line_side_json(comparison, change, side));
		json_add(object, "delta_calls",
			 cJSON_CreateNumber((double)change->work[AFTER].calls -
					    (double)change->work[BEFORE].calls));
		json_add(object, "delta_ns", cJSON_CreateNumber(change->delta_ns));
		json_print_element(view->out, i, object);
	}
	fputs(comparison->has_lines ? "\n]" : "", view->out);
}

static void print_json(const struct view *view, const struct diff_report *report)
{
	fputs("{\"total\":", view->out);
	json_print(view->out, total_json(report));
	fputs(",\n\"system\":", view->out);
	json_print(view->out, system_changes_json(&report->system));
	print_json_list(view, "paths", &report->comparison.paths);
	print_json_list(view, "shapes", &report->comparison.shapes);
	print_lines_json(view, &report->comparison);
	fputs("}\n", view->out);
}

static void print_csv(const struct view *view, const struct diff_report *report)
{
	const struct comparison *comparison = &report->comparison;
	const struct work totals[] = {comparison->runs[BEFORE].total,
				      comparison->runs[AFTER].total};
	struct diff_table_context context = {.view = view};
	struct table table = table_of(view, describe_change, &context);
	table_print_headings(&table);
	table_print_row(&table, &(struct diff_row){.kind = "total", .work = totals});
	print_changes(&table, "path", &comparison->paths, view->top);
	print_changes(&table, "shape", &comparison->shapes, view->top);
	for (size_t i = 0; i < report->system.count; i++) {
		const struct system_change *change = report->system.changes[i];
		struct diff_row row = {
			.kind = "system",
			.name = change->section,
			.detail = change->key,
			.change_name = change_names[CHANGE_IN_AMOUNT],
			.values = {change->values[BEFORE], change->values[AFTER]},
		};
		table_print_row(&table, &row);
	}
}

void print_diff(const struct view *view, const struct diff_report *report)
{
	if (view->format == FORMAT_JSON)
		print_json(view, report);
	else if (view->format == FORMAT_CSV)
		print_csv(view, report);
	else
		print_text(view, report);
}
