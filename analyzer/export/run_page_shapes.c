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
		fputs(shape->is_counted ? " (tiny calls, only counted)" : " (other shapes, pooled)",
		      out);
	if (shape->is_estimated)
		fputs(" (time estimated)", out);
	if (shape->is_partial)
		fputs(" (more may have been counted)", out);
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

size_t page_shapes_finish(struct page_shapes *shapes)
{
	shapes_finish(&shapes->with_lines);
	shapes_finish(&shapes->others);
	return shapes->with_lines.count + shapes->others.count;
}

static struct shape *shape_at(const struct shape_table *table, size_t index)
{
	return index < table->count ? table->sorted[index] : NULL;
}

cJSON *page_shapes_next(struct page_shapes *shapes, enum bench_target target,
			const struct shape **shape)
{
	struct shape *lined = shape_at(&shapes->with_lines, shapes->next_with_line);
	struct shape *other = shape_at(&shapes->others, shapes->next_other);
	if (lined && (!other || compare_costs(shape_cost(lined), shape_cost(other)) <= 0)) {
		cJSON *item = shape_item(lined);
		add_bench_line(item, lined, target);
		shapes->next_with_line++;
		*shape = lined;
		return item;
	}
	shapes->next_other++;
	*shape = other;
	return other ? shape_item(other) : NULL;
}

void page_shapes_release(struct page_shapes *shapes)
{
	shapes_release(&shapes->with_lines);
	shapes_release(&shapes->others);
}

void print_page_shapes(struct page *page, struct page_shapes *shapes, enum bench_target target,
		       size_t room)
{
	size_t count = page_shapes_finish(shapes);
	const struct shape *shape;
	page_begin_list(page, "shapes", room);
	for (size_t i = 0; i < count; i++)
		if (!page_add(page, page_shapes_next(shapes, target, &shape)))
			break;
	page_end_list(page, count);
	page_shapes_release(shapes);
}
