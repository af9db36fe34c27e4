#include "view/bench.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "view/caveats.h"
#include "view/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_EQUIVALENT "# no equivalent: "
/* A loop may have a new alpha in every call, and each line takes most of a kilobyte. */
#define MOST_LINES_FOR_REALS 30000

void print_bench_text(FILE *out, const struct bench_list *list, size_t top)
{
	for (size_t i = 0; i < bench_line_count(list, top); i++) {
		const struct bench_entry *entry = list->entries[i];
		fprintf(out, "%s%s", entry->runs ? "" : NO_EQUIVALENT, entry->command);
		print_bench_comment(out, &entry->totals, entry->routine, entry->missing,
				    entry->varying);
	}
}

char *bench_line_text(const struct bench_entry *entry)
{
	return format_text("%s%s", entry->runs ? "" : NO_EQUIVALENT, entry->command);
}

/* The arguments whose values were not recorded. In text they follow `unknown=` in the comment. */
static struct cell unknown_names_cell(const struct bench_entry *entry)
{
	if (!entry->missing && !entry->totals.left_out)
		return ABSENT_CELL;
	cJSON *names = checked(cJSON_CreateArray());
	FOR_EACH_FIELD(field, entry->routine)
		if (field_is_in_shape(entry->routine, field) && (entry->missing >> field->word & 1))
			cJSON_AddItemToArray(names, json_text(field->name));
	char *others = entry->totals.left_out ? checked(strdup(entry->totals.left_out)) : NULL;
	for (char *rest = others; rest;)
		cJSON_AddItemToArray(names, json_text(strsep(&rest, ",")));
	free(others);
	return json_cell(names);
}

static struct cell arguments_cell(const struct shape *shape)
{
	return json_cell(json_shape_arguments(shape->routine, shape->inputs));
}

static void describe_entry(struct table *table, const void *row)
{
	const struct bench_entry *entry = row;
	JSON_COLUMN(table, "command", entry->runs ? text_cell(entry->command) : ABSENT_CELL);
	DATA_COLUMN(table, "name", text_cell(entry->shape->routine->name));
	JSON_COLUMN(table, "args", arguments_cell(entry->shape));
	DATA_COLUMN(table, "calls", count_cell(entry->totals.calls));
	DATA_COLUMN(table, "total_ns", time_cell(entry->totals.total_ns, !entry->shape->is_logged));
	JSON_COLUMN(table, "device_ns", device_time_cell(entry->totals.device_ns));
	JSON_COLUMN(table, "outlier_ns", optional(time_cell(entry->totals.outlier_ns, false)));
	DATA_COLUMN(table, "level", count_cell(entry->totals.level));
	JSON_COLUMN(table, "unknown", unknown_names_cell(entry));
	JSON_COLUMN(table, "may_be_cut", flag_cell(entry->totals.may_be_cut));
	JSON_COLUMN(table, "partial", flag_cell(entry->totals.is_partial));
	CSV_COLUMN(table, "command", owned_text_cell(bench_line_text(entry)));
	CSV_COLUMN(table, "device_ns", device_time_cell(entry->totals.device_ns));
}

static void print_member(const struct view *view, const char *key, const struct bench_list *list,
			 bool runs)
{
	struct table table = table_of(view, describe_entry, NULL);
	fprintf(view->out, "\"%s\":[", key);
	for (size_t i = 0; i < bench_line_count(list, view->top); i++)
		if (list->entries[i]->runs == runs)
			table_print_row(&table, list->entries[i]);
	fputs(table.row_count ? "\n]" : "]", view->out);
}

void print_bench_members(const struct view *view, const struct bench_list *list)
{
	print_member(view, "bench", list, true);
	fputc(',', view->out);
	print_member(view, "no_equivalent", list, false);
}

static void print_csv(const struct view *view, const struct bench_list *list)
{
	struct table table = table_of(view, describe_entry, NULL);
	table_print_headings(&table);
	for (size_t i = 0; i < bench_line_count(list, view->top); i++)
		table_print_row(&table, list->entries[i]);
}

static void warn_of_pooling(const struct shape_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		if (!table->sorted[i]->varying)
			continue;
		print_message("over %d calls differ only in values such as alpha, so they share "
			      "lines; --all keeps them apart",
			      MOST_LINES_FOR_REALS);
		return;
	}
}

static void warn_of_counted_calls(const struct shape_table *table)
{
	if (table->counted_calls > 0)
		print_message("%" PRIu64
			      " tiny nested calls were only counted, so they have no lines, and "
			      "partial lines may lack some; DIAGTRACE_DETAIL=all records them",
			      table->counted_calls);
}

void view_bench(struct view *view, struct inputs *inputs)
{
	struct shape_table table = {.selection = &view->selection,
				    .for_bench = true,
				    .pools_reals = !view->shows_all,
				    .spare_shapes = MOST_LINES_FOR_REALS};
	inputs_read_totals(inputs, shapes_add, &table);
	shapes_finish(&table);
	struct bench_list list = bench_list_of(&table, view->target);
	warn_of_pooling(&table);
	warn_of_counted_calls(&table);
	if (list.count == 0)
		print_message("no calls that a bench line could repeat");
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_bench_members(view, &list);
		print_caveats_member(view->out, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view, &list);
		warn_of_caveats(inputs);
	} else {
		print_bench_text(view->out, &list, view->top);
		print_caveats(view->out, "# ", inputs);
	}
	bench_list_free(&list);
	shapes_release(&table);
}
