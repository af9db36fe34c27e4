/* Finishing a table of shapes, and ranking them. model/shapes.h declares these functions. */
#include "common/base/allocate.h"
#include "model/outliers.h"
#include "model/shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int compare_costs(struct cost a, struct cost b)
{
	if (a.ns != b.ns)
		return a.ns < b.ns ? 1 : -1;
	if (a.flops != b.flops)
		return a.flops < b.flops ? 1 : -1;
	return (a.calls < b.calls) - (a.calls > b.calls);
}

double shape_flops(const struct shape *shape)
{
	return shape->flops > 0 ? shape->flops * (double)shape->calls : 0;
}

struct cost shape_cost(const struct shape *shape)
{
	return (struct cost){cost_ns(shape->total_ns - shape->outlier_ns, shape->device_ns),
			     shape_flops(shape), shape->calls};
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int compare_names(const struct shape *a, const struct shape *b)
{
	int order = compare_texts(a->library, b->library);
	order = order ? order : compare_texts(a->vendor_command, b->vendor_command);
	order = order ? order : compare_texts(a->left_out, b->left_out);
	FOR_EACH_FIELD(field, a->routine)
		if (!order && field->type == FIELD_TEXT && field_is_in_shape(a->routine, field))
			order = compare_texts(field_value(a->routine, field, a->inputs).text,
					      field_value(b->routine, field, b->inputs).text);
	return order ? order
		     : strverscmp(a->operand_file ? a->operand_file->path : "",
				  b->operand_file ? b->operand_file->path : "");
}

/* A log may give one function several lists of arguments. */
static int compare_routines(const struct routine *a, const struct routine *b)
{
	int order = strcmp(a->name, b->name);
	order = order ? order : a->field_count - b->field_count;
	for (unsigned i = 0; !order && i < a->field_count; i++) {
		order = strcmp(a->fields[i].name, b->fields[i].name);
		order = order ? order : a->fields[i].type - b->fields[i].type;
	}
	return order;
}

/* Ties are broken by content, so that the order does not depend on addresses. */
static int costliest_first(const void *left, const void *right)
{
	const struct shape *a = *(struct shape *const *)left;
	const struct shape *b = *(struct shape *const *)right;
	int order = compare_costs(shape_cost(a), shape_cost(b));
	if (order)
		return order;
	if (a->routine != b->routine)
		return compare_routines(a->routine, b->routine);
	FOR_EACH_FIELD(field, a->routine) {
		if (!field_is_in_shape(a->routine, field) || field->type == FIELD_TEXT)
			continue;
		for (unsigned i = field->word; i < field->word + field_type_words(field->type); i++)
			if (a->inputs[i] != b->inputs[i])
				return a->inputs[i] < b->inputs[i] ? -1 : 1;
	}
	return a->level != b->level ? (a->level < b->level ? -1 : 1) : compare_names(a, b);
}

struct ranked_shape {
	uint64_t ns;
	struct shape *shape;
};

static int by_rank(const void *left, const void *right)
{
	const struct ranked_shape *a = left;
	const struct ranked_shape *b = right;
	return a->ns != b->ns ? (a->ns < b->ns ? 1 : -1) : costliest_first(&a->shape, &b->shape);
}

/* The times are copied beside the pointers, since fetching each shape would miss the cache. */
void shapes_sort(struct shape_table *table)
{
	struct ranked_shape *ranked = allocate(table->count * sizeof *ranked);
	for (size_t i = 0; i < table->count; i++)
		ranked[i] =
			(struct ranked_shape){shape_cost(table->sorted[i]).ns, table->sorted[i]};
	qsort(ranked, table->count, sizeof *ranked, by_rank);
	for (size_t i = 0; i < table->count; i++)
		table->sorted[i] = ranked[i].shape;
	free(ranked);
}

static uint64_t shape_outlier_ns(const struct shape *shape)
{
	struct equal_calls calls = {shape->routine,  shape->inputs, shape->calls,
				    shape->total_ns, shape->max_ns, shape->longest_was_first};
	bool may_have_set_up = shape->longest_was_first && shape->longest_opened_library;
	return shape->longest_may_have_waited && !may_have_set_up && !shape->args_dropped &&
			       longest_is_outlier(&calls)
		       ? shape->max_ns
		       : 0;
}

/* A pool has calls of its own only past MOST_UNPOOLED_SHAPES. It then replaces its members. */
void shapes_finish(struct shape_table *table)
{
	for (size_t i = 0; i < table->shapes.capacity; i++) {
		struct shape *shape = table->shapes.entries[i].item;
		if (shape && shape->pool && shape->pool->calls > 0)
			shape_add_totals(shape->pool, shape);
		else if (shape && (shape->calls > 0 || shape->vendor_command ||
				   (shape->device_ns > 0 && !table->for_bench) ||
				   (table->has_unused_plans && shape->is_logged)))
			APPEND(table->sorted, table->count, shape);
	}
	for (size_t i = 0; i < table->pools.capacity; i++) {
		struct shape *pool = table->pools.entries[i].item;
		if (pool && pool->calls > 0)
			APPEND(table->sorted, table->count, pool);
	}
	for (size_t i = 0; i < table->count; i++) {
		struct shape *shape = table->sorted[i];
		shape->flops = shape->is_query ? NAN : routine_flops(shape->routine, shape->inputs);
		shape->outlier_ns = shape_outlier_ns(shape);
		shape->is_partial =
			shape->has_short_nested_calls && !shape->is_counted &&
			hash_table_find(&table->counted,
					counted_key(shape->routine, shape->is_query), NULL, NULL);
	}
	shapes_sort(table);
}
