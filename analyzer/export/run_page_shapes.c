#include "export/run_page_shapes.h"

#include "common/call/call_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct page_shapes page_shapes_of(struct selection *selection)
{
	return (struct page_shapes){
		.with_lines = {.selection = selection, .for_bench = true, .pools_reals = true},
		.others = {.selection = selection, .pools_reals = true},
	};
}

void page_shapes_add(struct page_shapes *shapes, struct call *call)
{
	bool has_line = call_has_bench_line(call) && !(call->totals && call->totals->args_dropped);
	if (has_line || call->vendor_command)
		shapes_add(&shapes->with_lines, call);
	if (!has_line)
		shapes_add(&shapes->others, call);
}

/* The largest of the dimensions that BLAS and LAPACK call m, n and k, or NaN. */
static double size_of(const struct shape *shape)
{
	double size = NAN;
	FOR_EACH_FIELD(field, shape->routine) {
		if (field->role != FIELD_INPUT || strlen(field->name) != 1 ||
		    !strchr("mnk", *field->name))
			continue;
		struct value value = field_value(shape->routine, field, shape->inputs);
		if (value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED)
			size = fmax(size, (double)value.integer);
	}
	return size;
}

static cJSON *arguments_of(const struct shape *shape)
{
	struct memstream printed;
	FILE *out = memstream_open(&printed);
	if (!shape->args_dropped || shape->routine->kernel)
		print_shape_arguments(out, shape->routine, shape->inputs, shape->varying);
	if (shape->args_dropped)
		fputs(" (other shapes, pooled)", out);
	if (shape->is_query)
		fputs(" (workspace query)", out);
	char *text = memstream_close(&printed);
	cJSON *item = page_text(text, PAGE_LONGEST_TEXT);
	free(text);
	return item;
}

static void add_bench_line(cJSON *item, struct shape *shape, enum bench_target target)
{
	struct bench_list lines =
		bench_list_of(&(struct shape_table){.sorted = &shape, .count = 1}, target);
	if (lines.count > 0 && lines.entries[0]->runs) {
		const struct bench_entry *entry = lines.entries[0];
		struct memstream printed;
		fputs(entry->command, memstream_open(&printed));
		print_bench_comment(printed.stream, &entry->totals, entry->routine, entry->missing,
				    entry->varying);
		char *line = memstream_close(&printed);
		line[strlen(line) - 1] = '\0';
		json_add(item, "line", page_command(line));
		free(line);
	}
	bench_list_free(&lines);
}

static cJSON *shape_item(const struct shape *shape)
{
	cJSON *item = cJSON_CreateObject();
	json_add(item, "name", page_text(shape->routine->name, PAGE_LONGEST_NAME));
	json_add(item, "args", arguments_of(shape));
	json_add(item, "level", json_count(shape->level));
	json_add(item, "calls", json_count(shape->calls));
	json_add(item, "total", json_time(shape->total_ns, !shape->is_logged));
	if (shape->min_ns != UINT64_MAX) {
		json_add(item, "min", json_count(shape->min_ns));
		json_add(item, "max", json_count(shape->max_ns));
	}
	json_add_device_time(item, shape->device_ns);
	if (shape_gflops(shape) > 0) {
		json_add(item, "gflops", json_measure(shape_gflops(shape)));
		json_add(item, "flops", json_measure(shape->flops));
		json_add(item, "size", json_measure(size_of(shape)));
	}
	return item;
}

void print_page_shapes(struct page *page, struct page_shapes *shapes, enum bench_target target,
		       size_t room)
{
	struct shape_table *lined = &shapes->with_lines;
	struct shape_table *others = &shapes->others;
	shapes_finish(lined);
	shapes_finish(others);
	page_begin_list(page, "shapes", room);
	for (size_t i = 0, j = 0; i < lined->count || j < others->count;) {
		bool has_line =
			j == others->count ||
			(i < lined->count && compare_costs(shape_cost(lined->sorted[i]),
							   shape_cost(others->sorted[j])) <= 0);
		struct shape *shape = has_line ? lined->sorted[i++] : others->sorted[j++];
		cJSON *item = shape_item(shape);
		if (has_line)
			add_bench_line(item, shape, target);
		if (!page_add(page, item))
			break;
	}
	page_end_list(page, lined->count + others->count);
	shapes_release(lined);
	shapes_release(others);
}
