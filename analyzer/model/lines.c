#include "model/lines.h"

#include "common/base/allocate.h"
#include "common/format/samples.h"
#include "model/facts.h"
#include "model/plain_words.h"
#include "source/call_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_at_place(const void *item, const void *key)
{
	const struct source_line *a = ((const struct line_totals *)item)->source;
	const struct source_line *b = key;
	return a->line == b->line && a->function == b->function && a->file->path == b->file->path;
}

static struct line_totals *line_of(struct line_table *table, const struct source_line *source)
{
	struct line_totals *line =
		hash_table_find(&table->by_source, hash_word(0, (uintptr_t)source), NULL, NULL);
	if (line)
		return line;
	uint64_t hash = hash_word(hash_word(source->line, (uintptr_t)source->file->path),
				  (uintptr_t)source->function);
	line = hash_table_find(&table->by_place, hash, is_at_place, source);
	if (!line) {
		line = allocate(sizeof *line);
		line->source = source;
		line->shapes =
			(struct shape_table){table->selection, .pools_reals = table->pools_reals};
		hash_table_add(&table->by_place, hash, line);
		APPEND(table->sorted, table->count, line);
	}
	hash_table_add(&table->by_source, hash_word(0, (uintptr_t)source), line);
	return line;
}

void lines_add(void *context, struct call *call)
{
	struct line_table *table = context;
	if (call_level(call) != 1 || call->function->routine->is_region ||
	    !selection_has(table->selection, call))
		return;
	const struct source_line *source = call_source(call);
	if (!source || (call->count == 0 && call->captured == 0 && call->device_ns == 0))
		return;
	struct line_totals *line = line_of(table, source);
	line->calls += call->count;
	line->traced_ns += call->elapsed_ns;
	line->device_ns += call->device_ns;
	shapes_add(&line->shapes, call);
}

static uint64_t rank_ns(const struct line_totals *line)
{
	return line_cost_ns(line) - line->outlier_ns;
}

/* Ties are broken by content, so that the order does not depend on addresses. */
static int costliest_first(const void *left, const void *right)
{
	const struct line_totals *a = *(struct line_totals *const *)left;
	const struct line_totals *b = *(struct line_totals *const *)right;
	if (rank_ns(a) != rank_ns(b))
		return rank_ns(a) < rank_ns(b) ? 1 : -1;
	int order = rank_ns(a) ? 0
			       : compare_costs((struct cost){0, a->flops, a->calls},
					       (struct cost){0, b->flops, b->calls});
	return order ? order
		     : strverscmp(source_label(a->source, true), source_label(b->source, true));
}

/* With --select, a line that made no selected call is left out, however long it took. */
static void add_samples(struct line_table *table, const struct process *process)
{
	const struct fact *fact = fact_of(process, SAMPLES_SECTION, PYTHON_SAMPLES);
	table->has_samples |= fact && fact->kind == FACT_TEXT;
	for (size_t i = 0; i < process->line_time_count; i++) {
		size_t known = table->count;
		struct line_totals *line = line_of(table, process->line_times[i].source);
		line->wall_ns += process->line_times[i].wall_ns;
		if (table->count > known && table->selection->patterns)
			table->count--;
	}
}

void lines_sort(struct line_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct line_totals *line = table->sorted[i];
		shapes_finish(&line->shapes);
		for (size_t j = 0; j < line->shapes.count; j++) {
			line->flops += shape_flops(line->shapes.sorted[j]);
			line->outlier_ns += line->shapes.sorted[j]->outlier_ns;
		}
	}
	if (table->count > 1)
		qsort((void *)table->sorted, table->count, sizeof(struct line_totals *),
		      costliest_first);
}

void lines_finish(struct line_table *table, const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		add_samples(table, inputs_process(inputs, i));
	lines_sort(table);
}

static void free_line(void *line)
{
	shapes_release(&((struct line_totals *)line)->shapes);
	free(line);
}

void lines_release(struct line_table *table)
{
	hash_table_free(&table->by_source, NULL);
	hash_table_free(&table->by_place, free_line);
	free((void *)table->sorted);
}

static int costliest_function_first(const void *left, const void *right)
{
	const struct line_function *a = left;
	const struct line_function *b = right;
	if (a->is_trivial != b->is_trivial)
		return a->is_trivial ? 1 : -1;
	if (a->cost_ns - a->outlier_ns != b->cost_ns - b->outlier_ns)
		return a->cost_ns - a->outlier_ns < b->cost_ns - b->outlier_ns ? 1 : -1;
	int order =
		a->cost_ns ? 0 : compare_costs(shape_cost(a->costliest), shape_cost(b->costliest));
	return order ? order : strcmp(a->costliest->routine->name, b->costliest->routine->name);
}

struct function_sums {
	size_t index; /* plus 1 */
	double flops;
	uint64_t ns;
};

struct line_function *line_functions(const struct line_totals *line, size_t *count)
{
	struct line_function *functions = NULL;
	struct hash_table by_name = {0};
	*count = 0;
	for (size_t i = 0; i < line->shapes.count; i++) {
		const struct shape *shape = line->shapes.sorted[i];
		struct function_sums *sums = hash_table_obtain(
			&by_name, hash_word(0, (uintptr_t)shape->routine->name), sizeof *sums);
		if (!functions || sums->index == 0) {
			APPEND(functions, *count, ((struct line_function){shape, .gflops = NAN}));
			sums->index = *count;
			functions[*count - 1].is_trivial =
				line->source->file->language != SOURCE_NATIVE &&
				shape_is_trivial(shape);
		}
		struct line_function *function = &functions[sums->index - 1];
		function->cost_ns += cost_ns(shape->total_ns, shape->device_ns);
		function->outlier_ns += shape->outlier_ns;
		if (shape->is_query)
			continue;
		function->costliest = function->costliest->is_query ? shape : function->costliest;
		function->shape_count++;
		function->calls += shape->calls;
		if (shape->flops > 0 && shape->good_ns > 0) {
			sums->flops += shape->flops * (double)shape->good_calls;
			sums->ns += shape->good_ns;
			function->gflops = sums->flops / (double)sums->ns;
		}
	}
	hash_table_free(&by_name, free);
	for (size_t i = 0; i < *count; i++)
		functions[i].calls = functions[i].shape_count ? functions[i].calls
							      : functions[i].costliest->calls;
	if (*count > 1)
		qsort(functions, *count, sizeof *functions, costliest_function_first);
	return functions;
}
