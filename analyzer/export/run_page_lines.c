#include "export/run_page_lines.h"

#include "model/plain_words.h"
#include "source/call_source.h"
#include "source/source_text.h"

#include <stdlib.h>
#include <sys/param.h>

/* With these limits the costliest line fits in its room, however long its names are. */
#define MOST_FUNCTIONS 12
#define MOST_SHAPES 20

static uint64_t label_key(const struct source_line *source)
{
	return hash_word(0, (uintptr_t)source_label(source, true));
}

void page_lines_add(struct page_lines *lines, struct call *call)
{
	lines_add(&lines->table, call);
	const struct source_line *source = call_level(call) == 1 ? call_source(call) : NULL;
	if (!source)
		return;
	uint64_t key = hash_word(0, (uintptr_t)source);
	struct page_shapes *shapes = hash_table_find(&lines->by_source, key, NULL, NULL);
	if (!shapes) {
		size_t known = lines->by_label.count;
		shapes = hash_table_obtain(&lines->by_label, label_key(source), sizeof *shapes);
		if (lines->by_label.count > known)
			*shapes = page_shapes_of(lines->table.selection);
		hash_table_add(&lines->by_source, key, shapes);
	}
	page_shapes_add(shapes, call);
}

static void add_words(cJSON *item, const struct shape *shape)
{
	char *words = shape_in_plain_words(shape);
	json_add(item, "words", page_text(words, PAGE_LONGEST_NAME));
	free(words);
}

static void add_functions(cJSON *item, const struct line_totals *line)
{
	size_t count;
	struct line_function *functions = line_functions(line, &count);
	cJSON *list = json_add(item, "functions", cJSON_CreateArray());
	for (size_t i = 0; i < MIN(count, MOST_FUNCTIONS); i++) {
		const struct line_function *function = &functions[i];
		cJSON *each = json_append_object(list);
		json_add(each, "name",
			 page_text(function->costliest->routine->name, PAGE_LONGEST_NAME));
		add_words(each, function->costliest);
		json_add(each, "shapes", json_count(function->shape_count));
		json_add(each, "calls", json_count(function->calls));
		json_add(each, "cost", json_count(function->cost_ns));
		json_add(each, "gflops", json_measure(function->gflops));
	}
	json_add(item, "function_count", json_count(count));
	free(functions);
}

static void add_shapes(cJSON *item, struct page_shapes *shapes, enum bench_target target)
{
	cJSON *list = json_add(item, "shapes", cJSON_CreateArray());
	json_add(item, "shape_count", json_count(shapes ? page_shapes_finish(shapes) : 0));
	for (size_t i = 0; shapes && i < MOST_SHAPES; i++) {
		const struct shape *shape;
		cJSON *each = page_shapes_next(shapes, target, &shape);
		if (!each)
			break;
		add_words(each, shape);
		cJSON_AddItemToArray(list, each);
	}
}

static cJSON *line_item(const struct page_lines *lines, const struct line_totals *line,
			enum bench_target target)
{
	cJSON *item = cJSON_CreateObject();
	json_add(item, "label", page_text(source_label(line->source, false), PAGE_LONGEST_NAME));
	json_add(item, "file", page_text(line->source->file->path, PAGE_LONGEST_NAME));
	json_add(item, "text", page_text(source_text(line->source), PAGE_LONGEST_NAME));
	json_add(item, "cost", json_count(line_cost_ns(line)));
	json_add(item, "calls", json_count(line->calls));
	json_add(item, "traced", json_count(line->traced_ns));
	json_add(item, "wall", json_count(line->wall_ns));
	json_add_device_time(item, line->device_ns);
	add_functions(item, line);
	add_shapes(item, hash_table_find(&lines->by_label, label_key(line->source), NULL, NULL),
		   target);
	return item;
}

static void free_shapes(void *shapes)
{
	page_shapes_release(shapes);
	free(shapes);
}

void print_page_lines(struct page *page, struct page_lines *lines, const struct inputs *inputs,
		      enum bench_target target, size_t room)
{
	lines_finish(&lines->table, inputs);
	page_begin_list(page, "lines", room);
	for (size_t i = 0; i < lines->table.count; i++)
		if (!page_add(page, line_item(lines, lines->table.sorted[i], target)))
			break;
	page_end_list(page, lines->table.count);
	hash_table_free(&lines->by_source, NULL);
	hash_table_free(&lines->by_label, free_shapes);
	lines_release(&lines->table);
}
