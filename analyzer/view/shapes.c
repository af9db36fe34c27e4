#include "view/shapes.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/buckets.h"
#include "view/caveats.h"
#include "view/table.h"

#include <inttypes.h>
#include <stdlib.h>

#define ROW_LIMIT 100

/* Columns that are shown only if some row needs them. */
struct extra_columns {
	bool device_in_text;
	bool pooled_in_csv;
	bool estimates_in_csv;
};

/* Like the minimum and the maximum, it leaves out a call that was cut short, if any returned. */
static uint64_t mean_ns(const struct shape *shape)
{
	if (shape->returned_calls > 0)
		return shape->returned_ns / shape->returned_calls;
	return shape->calls ? shape->total_ns / shape->calls : 0;
}

/* Calls that only a GPU graph has run have no host time. */
static bool is_timed(const struct shape *shape)
{
	return shape->total_ns > 0 ||
	       (!shape->is_logged && (shape->returned_calls > 0 || !shape->routine->is_gpu));
}

/* The shortest and longest times are those of calls that returned, and there may be none. */
static struct cell extreme_cell(const struct shape *shape, uint64_t ns)
{
	return shape->min_ns != UINT64_MAX ? time_cell(ns, true) : UNKNOWN_CELL;
}

/* trans=N m=33..64 n=1 */
static void print_bucket_arguments(FILE *out, const struct shape *bucket)
{
	const char *separator = "";
	FOR_EACH_FIELD(field, bucket->routine) {
		if (bucket_role_of(bucket->routine, field) == BUCKET_IGNORES)
			continue;
		struct short_text buffer;
		struct value least = field_value(bucket->routine, field, bucket->inputs);
		struct value most = field_value(bucket->routine, field, bucket_greatest(bucket));
		fputs(separator, out);
		print_plain(out, field->name);
		fputc('=', out);
		print_plain(out, value_text(&least, &buffer));
		if (most.integer != least.integer)
			fprintf(out, "..%s", value_text(&most, &buffer));
		separator = " ";
	}
}

static cJSON *bucket_arguments_json(const struct shape *bucket)
{
	cJSON *args = cJSON_CreateObject();
	FOR_EACH_FIELD(field, bucket->routine) {
		enum bucket_role role = bucket_role_of(bucket->routine, field);
		if (role == BUCKET_IGNORES)
			continue;
		struct value least = field_value(bucket->routine, field, bucket->inputs);
		if (role == BUCKET_MODE || least.kind == VALUE_UNKNOWN) {
			json_add(args, field->name, json_value(least));
			continue;
		}
		cJSON *range = json_add(args, field->name, cJSON_CreateObject());
		json_add(range, "min", json_value(least));
		json_add(range, "max",
			 json_value(field_value(bucket->routine, field, bucket_greatest(bucket))));
	}
	return args;
}

static void print_arguments(FILE *out, const struct shape *shape, uint64_t varying)
{
	if (shape->is_bucket)
		print_bucket_arguments(out, shape);
	else
		print_shape_arguments(out, shape->routine, shape->inputs, varying);
}

static cJSON *arguments_json(const struct shape *shape)
{
	return shape->is_bucket ? bucket_arguments_json(shape)
				: json_shape_arguments(shape->routine, shape->inputs);
}

static char *arguments_text(const struct shape *shape)
{
	struct memstream text;
	print_arguments(memstream_open(&text), shape, 0);
	return memstream_close(&text);
}

static void print_shape(FILE *out, const struct text_style *style, const struct shape *shape)
{
	fputs(style->heading, out);
	print_plain(out, shape->routine->name);
	fprintf(out, "%s ", style->reset);
	if (!shape->args_dropped || shape->routine->kernel)
		print_arguments(out, shape, shape->varying);
	if (shape->is_counted)
		fprintf(out, "%s(tiny calls, only counted)%s", style->faint, style->reset);
	else if (shape->args_dropped)
		fprintf(out, "%s%s(other shapes, pooled)%s", shape->routine->kernel ? " " : "",
			style->faint, style->reset);
	if (shape->is_query)
		fprintf(out, " %s(workspace query)%s", style->faint, style->reset);
	if (shape->is_estimated)
		fprintf(out, " %s(time estimated)%s", style->faint, style->reset);
	if (shape->is_partial)
		fprintf(out, " %s(more may have been counted)%s", style->faint, style->reset);
	if (shape->outlier_ns)
		fprintf(out, " %s(outlier: %s)%s", style->faint,
			duration_text(shape->outlier_ns).text, style->reset);
	if (shape->may_be_cut)
		fprintf(out, " %s(may be cut short)%s", style->faint, style->reset);
}

static void describe_shape(struct table *table, const void *row)
{
	const struct shape *shape = row;
	const struct extra_columns *extra = table->context;
	const char *total_heading = extra->device_in_text ? "host" : "total";
	const char *device_heading = extra->device_in_text ? "device" : NULL;
	const char *pooled_heading = extra->pooled_in_csv ? "pooled" : NULL;
	DATA_COLUMN(table, "name", text_cell(shape->routine->name));
	JSON_COLUMN(table, "args", json_cell(arguments_json(shape)));
	CSV_COLUMN(table, "args", owned_text_cell(arguments_text(shape)));
	COLUMN(table, "calls", "calls", 10, count_cell(shape->calls));
	COLUMN(table, "total_ns", total_heading, 8, time_cell(shape->total_ns, is_timed(shape)));
	COLUMN(table, "mean_ns", "mean", 8, time_cell(mean_ns(shape), is_timed(shape)));
	COLUMN(table, "min_ns", "min", 8, extreme_cell(shape, shape->min_ns));
	COLUMN(table, "max_ns", "max", 8, extreme_cell(shape, shape->max_ns));
	NAMED_COLUMN(table, "device_ns", NULL, device_heading, 8,
		     device_time_cell(shape->device_ns));
	COLUMN(table, "gflops", "GFLOP/s", 8, measure_cell(shape_gflops(shape)));
	DATA_COLUMN(table, "query", flag_cell(shape->is_query));
	CSV_COLUMN(table, "device_ns", device_time_cell(shape->device_ns));
	NAMED_COLUMN(table, "pooled", pooled_heading, NULL, 0, flag_cell(shape->args_dropped));
	NAMED_COLUMN(table, "counted", extra->estimates_in_csv ? "counted" : NULL, NULL, 0,
		     flag_cell(shape->is_counted));
	NAMED_COLUMN(table, "estimated", extra->estimates_in_csv ? "estimated" : NULL, NULL, 0,
		     flag_cell(shape->is_estimated));
	NAMED_COLUMN(table, "partial", extra->estimates_in_csv ? "partial" : NULL, NULL, 0,
		     flag_cell(shape->is_partial));
	JSON_COLUMN(table, "outlier_ns", optional(time_cell(shape->outlier_ns, false)));
	JSON_COLUMN(table, "may_be_cut", flag_cell(shape->may_be_cut));
	LAST_TEXT_COLUMN(table, "shape", print_shape(table->out, &table->style, shape));
}

cJSON *shape_json(const struct shape *shape)
{
	return row_json(describe_shape, &(struct extra_columns){0}, shape);
}

/* One line that adds up the shapes for which the table has no row. */
static void print_remainder(const struct table *table, const struct shape_table *shapes)
{
	uint64_t calls = 0;
	uint64_t total_ns = 0;
	for (size_t i = table->row_count; i < shapes->count; i++) {
		calls += shapes->sorted[i]->calls;
		total_ns += shapes->sorted[i]->total_ns;
	}
	fputs(table->style.faint, table->out);
	int used = fprintf(table->out, "%10" PRIu64 " %8s", calls,
			   total_ns ? duration_text(total_ns).text : "-");
	fprintf(table->out, "%*s... %zu more; --all shows them%s\n", table->text_indent - used, "",
		shapes->count - table->row_count, table->style.reset);
}

struct shapes_part {
	struct shape_table shapes;
	struct selection selection;
};

static void *start_part(const void *context)
{
	const struct shape_table *whole = context;
	struct shapes_part *part = allocate(sizeof *part);
	part->selection = selection_like(whole->selection);
	part->shapes = (struct shape_table){&part->selection, .pools_reals = whole->pools_reals};
	return part;
}

static void merge_part(void *totals, void *part)
{
	shapes_merge(totals, part);
}

static void free_part(void *item)
{
	struct shapes_part *part = item;
	shapes_release(&part->shapes);
	hash_table_free(&part->selection.verdicts, NULL);
	free(part);
}

void view_shapes(struct view *view, struct inputs *inputs)
{
	static const struct reducer reducer = {SUM_EQUAL_CALLS, start_part, shapes_add, merge_part,
					       free_part};

	bool collapses = view_collapses(view);
	struct shape_table shapes = {.selection = &view->selection,
				     .pools_reals = collapses || view->has_buckets,
				     .has_unused_plans = true};
	inputs_reduce(inputs, &reducer, &shapes);
	shapes_finish(&shapes);
	if (view->has_buckets)
		shapes_to_buckets(&shapes);
	size_t limit = view->top ? view->top : collapses ? ROW_LIMIT : SIZE_MAX;
	size_t count = shapes.count < limit ? shapes.count : limit;

	struct extra_columns extra = {.device_in_text = inputs_have_device_time(inputs)};
	for (size_t i = 0; i < count; i++) {
		extra.pooled_in_csv |= shapes.sorted[i]->args_dropped;
		extra.estimates_in_csv |=
			shapes.sorted[i]->is_estimated || shapes.sorted[i]->is_partial;
	}
	struct table table = table_of(view, describe_shape, &extra);
	if (view->format == FORMAT_JSON)
		fputs("{\"shapes\":[", view->out);
	table_print_headings(&table);
	for (size_t i = 0; i < count; i++)
		table_print_row(&table, shapes.sorted[i]);

	if (view->format == FORMAT_JSON) {
		fputs("\n]", view->out);
		print_caveats_member(view->out, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		warn_of_caveats(inputs);
	} else {
		if (count < shapes.count)
			print_remainder(&table, &shapes);
		print_caveats(view->out, "", inputs);
	}
	shapes_release(&shapes);
}
