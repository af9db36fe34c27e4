#include "view/bench.h"

#include "base/json.h"
#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "view/caveats.h"

#include <stdlib.h>
#include <string.h>

#define NO_EQUIVALENT "# no equivalent: "

void print_bench_text(FILE *out, const struct bench_list *list, size_t top)
{
	for (size_t i = 0; i < bench_line_count(list, top); i++) {
		const struct bench_entry *entry = list->entries[i];
		fprintf(out, "%s%s", entry->runs ? "" : NO_EQUIVALENT, entry->command);
		print_bench_comment(out, &entry->totals, entry->routine, entry->missing,
				    entry->varying);
	}
}

/* The names that the comment has after `unknown=`. */
static void add_unknown(cJSON *object, const struct bench_entry *entry)
{
	if (!entry->missing && !entry->totals.left_out)
		return;
	cJSON *names = json_add(object, "unknown", cJSON_CreateArray());
	FOR_EACH_FIELD(field, entry->routine)
		if (field_is_in_shape(entry->routine, field) && (entry->missing >> field->word & 1))
			cJSON_AddItemToArray(names, json_text(field->name));
	char *others = entry->totals.left_out ? checked(strdup(entry->totals.left_out)) : NULL;
	for (char *rest = others; rest;)
		cJSON_AddItemToArray(names, json_text(strsep(&rest, ",")));
	free(others);
}

static cJSON *entry_json(const struct bench_entry *entry)
{
	const struct shape *shape = entry->shape;
	cJSON *object = cJSON_CreateObject();
	if (entry->runs)
		json_add(object, "command", json_text(entry->command));
	json_add(object, "name", json_text(shape->routine->name));
	json_add(object, "args", json_shape_arguments(shape->routine, shape->inputs));
	json_add(object, "calls", json_count(entry->totals.calls));
	json_add(object, "total_ns", json_time(entry->totals.total_ns, !shape->is_logged));
	json_add_device_time(object, entry->totals.device_ns);
	json_add(object, "level", json_count(entry->totals.level));
	add_unknown(object, entry);
	if (entry->totals.may_be_cut)
		json_add(object, "may_be_cut", cJSON_CreateTrue());
	return object;
}

static void print_member(FILE *out, const char *key, const struct bench_list *list, size_t top,
			 bool runs)
{
	size_t printed = 0;
	fprintf(out, "\"%s\":[", key);
	for (size_t i = 0; i < bench_line_count(list, top); i++)
		if (list->entries[i]->runs == runs)
			json_print_element(out, printed++, entry_json(list->entries[i]));
	fputs(printed ? "\n]" : "]", out);
}

void print_bench_members(FILE *out, const struct bench_list *list, size_t top)
{
	print_member(out, "bench", list, top, true);
	fputc(',', out);
	print_member(out, "no_equivalent", list, top, false);
}

void print_bench_command_cell(FILE *out, const struct bench_entry *entry)
{
	struct memstream cell;
	fprintf(memstream_open(&cell), "%s%s", entry->runs ? "" : NO_EQUIVALENT, entry->command);
	memstream_to_csv_cell(&cell, out);
}

static void print_csv(FILE *out, const struct bench_list *list, size_t top)
{
	fputs("name,calls,total_ns,level,command,device_ns\n", out);
	for (size_t i = 0; i < bench_line_count(list, top); i++) {
		const struct bench_entry *entry = list->entries[i];
		print_csv_cell(out, entry->shape->routine->name);
		fprintf(out, ",%" PRIu64, entry->totals.calls);
		print_time_cell(out, entry->totals.total_ns, !entry->shape->is_logged);
		fprintf(out, ",%" PRIu32 ",", entry->totals.level);
		print_bench_command_cell(out, entry);
		end_row_with_device_time(out, entry->totals.device_ns);
	}
}

void view_bench(struct view *view, struct inputs *inputs)
{
	struct shape_table table = {.selection = &view->selection, .for_bench = true};
	inputs_read_totals(inputs, shapes_add, &table);
	shapes_finish(&table);
	struct bench_list list = bench_list_of(&table, view->target);
	if (list.count == 0)
		print_message("no calls that a bench line could repeat");
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_bench_members(view->out, &list, view->top);
		print_caveats_member(view->out, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view->out, &list, view->top);
		warn_of_caveats(inputs);
	} else {
		print_bench_text(view->out, &list, view->top);
		print_caveats(view->out, "# ", inputs);
	}
	bench_list_free(&list);
	shapes_release(&table);
}
