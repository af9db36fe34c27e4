#include "diff/comparison.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"
#include "diff/line_pairs.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool counts_in_total(struct selection *selection, const struct call *call)
{
	return !call->function->routine->is_region && selection_has(selection, call);
}

static bool has_flop_formula(const struct routine *routine)
{
	return routine->catalog && routine->catalog->flops != CATALOG_NO_EXPRESSION;
}

static bool is_inside(struct selection *selection, const struct call *call, bool of_known_flops)
{
	for (const struct call *caller = call->caller; caller; caller = caller->caller)
		if (counts_in_total(selection, caller) &&
		    (!of_known_flops || has_flop_formula(caller->function->routine)))
			return true;
	return false;
}

static void add_call(void *context, struct call *call)
{
	struct compared_run *run = context;
	struct selection *selection = run->profile.selection;
	profile_add(&run->profile, call);
	lines_add(&run->lines, call);
	run->has_fatal_call |= call_was_fatal(call);
	if (!counts_in_total(selection, call))
		return;
	shapes_add(&run->shapes, call);
	run->has_pooled_calls |= call->totals && !call->totals->are_counted &&
				 (call->totals->args_dropped || call->totals->scalars_dropped);
	if (has_flop_formula(call->function->routine) && !is_inside(selection, call, true))
		run->total.flops += call_flops(call);
	if (is_inside(selection, call, false))
		return;
	run->total.calls += call->count;
	work_add_time(&run->total, call);
}

static void read_run(struct compared_run *run, struct inputs *inputs, struct selection *selection,
		     bool collapses)
{
	run->profile.selection = run->shapes.selection = run->lines.selection = selection;
	run->lines.pools_reals = true;
	run->shapes.pools_reals = collapses;
	inputs_read(inputs, add_call, run);
	profile_finish(&run->profile.tree);
	shapes_finish(&run->shapes);
	lines_finish(&run->lines, inputs);
}

/* Matches the rows of two runs by their labels. Pointers would not do: a trace and a log, or traces
 * of two releases, have different struct routines for one function. */
struct matcher {
	struct change_list *list;
	struct hash_table changes;
	enum side side;
};

static bool is_same_row(const void *item, const void *key)
{
	const struct change *a = item;
	const struct change *b = key;
	return a->caller == b->caller && a->is_query == b->is_query &&
	       strcmp(a->label, b->label) == 0;
}

/* Takes ownership of the row's label. */
static struct change *add_row(struct matcher *matcher, struct change row, struct work work)
{
	uint64_t hash = hash_bytes(row.is_query, row.label, strlen(row.label));
	struct change *change = hash_table_find(&matcher->changes, hash, is_same_row, &row);
	if (change) {
		free(row.label);
	} else {
		change = memcpy(allocate(sizeof row), &row, sizeof row);
		hash_table_add(&matcher->changes, hash, change);
		APPEND(matcher->list->changes, matcher->list->count, change);
	}
	struct work *sum = &change->work[matcher->side];
	sum->calls += work.calls;
	sum->host_ns += work.host_ns;
	sum->device_ns += work.device_ns;
	sum->is_measured |= work.is_measured;
	change->is_present[matcher->side] = true;
	return change;
}

static void add_paths(struct matcher *matcher, const struct profile_node *parent,
		      const struct change *caller)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];
		const char *kernel = node->key.kernel;
		char *label =
			format_text("%s%s%s%s%s", caller ? caller->label : "", caller ? " > " : "",
				    node->key.name, kernel ? " " : "", kernel ? kernel : "");
		struct change *change = add_row(matcher,
						(struct change){.name = node->key.name,
								.label = label,
								.is_query = node->key.is_query,
								.caller = caller},
						(struct work){node->calls, NAN, node->total_ns,
							      node->device_ns, node->is_measured});
		change->nodes[matcher->side] = node;
		add_paths(matcher, node, change);
	}
}

/* Whether each run has an argument of a function, and whether it ever knows the value. */
struct argument {
	const char *function;
	const char *name;
	bool is_present[SIDE_COUNT];
	bool is_known[SIDE_COUNT];
};

static bool is_same_argument(const void *item, const void *key)
{
	const struct argument *a = item;
	const struct argument *b = key;
	return a->function == b->function && strcmp(a->name, b->name) == 0;
}

static struct argument *argument_of(struct hash_table *arguments, const struct routine *routine,
				    const struct field *field)
{
	struct argument wanted = {.function = routine->name, .name = field->name};
	uint64_t hash = hash_bytes((uintptr_t)routine->name, field->name, strlen(field->name));
	struct argument *argument = hash_table_find(arguments, hash, is_same_argument, &wanted);
	if (!argument) {
		argument = memcpy(allocate(sizeof wanted), &wanted, sizeof wanted);
		hash_table_add(arguments, hash, argument);
	}
	return argument;
}

static void note_arguments(struct hash_table *arguments, const struct shape *shape, enum side side)
{
	FOR_EACH_FIELD(field, shape->routine) {
		if (!field_is_in_shape(shape->routine, field))
			continue;
		struct argument *argument = argument_of(arguments, shape->routine, field);
		argument->is_present[side] = true;
		argument->is_known[side] |=
			field_value(shape->routine, field, shape->inputs).kind != VALUE_UNKNOWN;
	}
}

/* Arguments that only one run knows are ignored. For example, MKL's log never has alpha, so none of
 * its shapes would otherwise match one in a trace. */
static uint64_t words_known_to_one_side(struct hash_table *arguments, const struct routine *routine)
{
	uint64_t words = 0;
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field))
			continue;
		const struct argument *argument = argument_of(arguments, routine, field);
		if (argument->is_present[BEFORE] && argument->is_present[AFTER] &&
		    argument->is_known[BEFORE] != argument->is_known[AFTER])
			words |= (uint64_t)1 << field->word;
	}
	return words;
}

static char *label_of_shape(const struct shape *shape, uint64_t ignored_words)
{
	if (shape->is_counted)
		return format_text("%s (tiny nested calls)", shape->routine->name);
	struct memstream label;
	FILE *out = memstream_open(&label);
	fprintf(out, "%s%s", shape->routine->name, shape->routine->shape_words ? " " : "");
	print_shape_arguments(out, shape->routine, shape->inputs, shape->varying | ignored_words);
	fputs(shape->args_dropped ? " (pooled)" : "", out);
	return memstream_close(&label);
}

/* Which tiny calls are only counted differs from run to run. So a function's counted calls share a
 * row with the shapes that might have been counted instead. */
struct tiny_rows {
	struct hash_table by_name;  /* the shape of each function's counted calls */
	struct hash_table by_label; /* the same, for each shape that joins its row */
};

static uint64_t name_key(const struct shape *shape)
{
	return hash_word(shape->is_query, (uintptr_t)shape->routine->name);
}

static uint64_t label_key(const struct shape *shape)
{
	char *label = label_of_shape(shape, 0);
	uint64_t key = hash_bytes(shape->is_query, label, strlen(label));
	free(label);
	return key;
}

static struct tiny_rows find_tiny_rows(const struct comparison *comparison)
{
	struct tiny_rows rows = {0};
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct shape_table *table = &comparison->runs[side].shapes;
		for (size_t i = 0; i < table->count; i++)
			if (table->sorted[i]->is_counted)
				hash_table_add_first(&rows.by_name, name_key(table->sorted[i]),
						     table->sorted[i]);
	}
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct shape_table *table = &comparison->runs[side].shapes;
		for (size_t i = 0; i < table->count; i++) {
			const struct shape *shape = table->sorted[i];
			const struct shape *counted =
				hash_table_find(&rows.by_name, name_key(shape), NULL, NULL);
			if (counted && shape->has_short_nested_calls && shape->level > 1)
				hash_table_add_first(&rows.by_label, label_key(shape), counted);
		}
	}
	return rows;
}

static void add_shape(struct matcher *matcher, const struct tiny_rows *tiny,
		      const struct shape *shape, uint64_t ignored_words)
{
	const struct shape *counted =
		tiny->by_label.count > 0 && shape->level > 1
			? hash_table_find(&tiny->by_label, label_key(shape), NULL, NULL)
			: NULL;
	const struct shape *shown = counted ? counted : shape;
	add_row(matcher,
		(struct change){.name = shape->routine->name,
				.label = label_of_shape(shown, ignored_words),
				.shape = shown,
				.ignored_words = ignored_words,
				.is_query = shape->is_query},
		(struct work){shape->calls, NAN, shape->total_ns, shape->device_ns,
			      !shape->is_logged});
}

static void classify(struct change *change, bool has_device_time)
{
	struct work *work = change->work;
	if (!has_device_time)
		work[BEFORE].device_ns = work[AFTER].device_ns = 0;
	change->delta_ns =
		work_amount(&work[AFTER], METRIC_TIME) - work_amount(&work[BEFORE], METRIC_TIME);
	if (change->is_present[BEFORE] != change->is_present[AFTER])
		change->kind = change->is_present[AFTER] ? CHANGE_NEW : CHANGE_VANISHED;
	else if (work[BEFORE].calls != work[AFTER].calls || fabs(change->delta_ns) > 0)
		change->kind = CHANGE_IN_AMOUNT;
}

static struct cost size_of(const struct change *change)
{
	uint64_t before = change->work[BEFORE].calls;
	uint64_t after = change->work[AFTER].calls;
	return (struct cost){.ns = (uint64_t)fmin(fmax(fabs(change->delta_ns), 0), 0x1p63),
			     .calls = after > before ? after - before : before - after};
}

static int largest_first(const void *left, const void *right)
{
	const struct change *a = *(struct change *const *)left;
	const struct change *b = *(struct change *const *)right;
	int order = compare_costs(size_of(a), size_of(b));
	order = order ? order : strcmp(a->label, b->label);
	return order ? order : a->is_query - b->is_query;
}

static void finish_list(struct matcher *matcher, bool has_device_time)
{
	struct change_list *list = matcher->list;
	for (size_t i = 0; i < list->count; i++)
		classify(list->changes[i], has_device_time);
	if (list->count > 1)
		qsort(list->changes, list->count, sizeof(struct change *), largest_first);
	hash_table_free(&matcher->changes, NULL);
}

static void match_shapes(struct comparison *comparison)
{
	struct matcher matcher = {.list = &comparison->shapes};
	struct hash_table arguments = {0};
	struct tiny_rows tiny = find_tiny_rows(comparison);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < comparison->runs[side].shapes.count; i++)
			note_arguments(&arguments, comparison->runs[side].shapes.sorted[i], side);
	for (matcher.side = BEFORE; matcher.side < SIDE_COUNT; matcher.side++) {
		const struct shape_table *table = &comparison->runs[matcher.side].shapes;
		for (size_t i = 0; i < table->count; i++)
			add_shape(&matcher, &tiny, table->sorted[i],
				  words_known_to_one_side(&arguments, table->sorted[i]->routine));
	}
	hash_table_free(&arguments, free);
	hash_table_free(&tiny.by_name, NULL);
	hash_table_free(&tiny.by_label, NULL);
	finish_list(&matcher, comparison->has_device_time);
}

/* As in fit.py:12 in train (was 9). The caller frees it. */
static char *label_of_pair(struct line_pair pair)
{
	const struct source_line *now = (pair.after ? pair.after : pair.before)->source;
	const struct source_line *then = (pair.before ? pair.before : pair.after)->source;
	const char *label = source_label(now, false);
	if (label == source_label(then, false))
		return format_text("%s", label);
	if (now->file->path == then->file->path && now->function == then->function)
		return format_text("%s (was %" PRIu64 ")", label, then->line);
	return format_text("%s (was %s)", label, source_label(then, false));
}

static void add_line(struct comparison *comparison, struct line_pair pair)
{
	struct change row = {.lines = {pair.before, pair.after}};
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct line_totals *line = row.lines[side];
		uint64_t wall_ns = line && comparison->has_wall_time ? line->wall_ns : 0;
		row.is_present[side] = line && (line->shapes.count > 0 || wall_ns > 0);
		if (row.is_present[side])
			row.work[side] =
				(struct work){line->calls, NAN, cost_ns(wall_ns, line->traced_ns),
					      line->device_ns, true};
		else
			row.lines[side] = NULL;
	}
	if (!row.lines[BEFORE] && !row.lines[AFTER])
		return;
	row.label = label_of_pair((struct line_pair){row.lines[BEFORE], row.lines[AFTER]});
	APPEND(comparison->lines.changes, comparison->lines.count,
	       memcpy(allocate(sizeof row), &row, sizeof row));
}

/* Samples time a whole line, and not just its selected calls, so a selection leaves them out. */
static void match_lines(struct comparison *comparison, const struct inputs inputs[SIDE_COUNT])
{
	const struct line_table *before = &comparison->runs[BEFORE].lines;
	const struct line_table *after = &comparison->runs[AFTER].lines;
	comparison->has_lines = inputs[BEFORE].log_count == 0 && inputs[AFTER].log_count == 0;
	comparison->has_wall_time =
		before->has_samples && after->has_samples && !before->selection->patterns;
	if (!comparison->has_lines)
		return;
	size_t count;
	struct line_pair *pairs = pair_lines(before, after, &count);
	for (size_t i = 0; i < count; i++)
		add_line(comparison, pairs[i]);
	free(pairs);
	finish_list(&(struct matcher){.list = &comparison->lines}, comparison->has_device_time);
}

void compare_runs(struct comparison *comparison, struct inputs inputs[SIDE_COUNT],
		  struct selection *selection, bool collapses)
{
	*comparison =
		(struct comparison){.has_device_time = inputs_have_device_time(&inputs[BEFORE]) &&
						       inputs_have_device_time(&inputs[AFTER])};
	struct matcher paths = {.list = &comparison->paths};
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		struct compared_run *run = &comparison->runs[side];
		read_run(run, &inputs[side], selection, collapses);
		if (!comparison->has_device_time)
			run->total.device_ns = 0;
		if (collapses)
			profile_collapse_recursion(&run->profile.tree, &run->collapsed);
		paths.side = side;
		add_paths(&paths, collapses ? &run->collapsed.root : &run->profile.tree.root, NULL);
	}
	finish_list(&paths, comparison->has_device_time);
	match_shapes(comparison);
	match_lines(comparison, inputs);
}

double growth_of_total(const struct comparison *comparison, enum metric metric)
{
	double before = work_amount(&comparison->runs[BEFORE].total, metric);
	double after = work_amount(&comparison->runs[AFTER].total, metric);
	return before == after ? 0 : 100 * (after - before) / before;
}

static void free_list(struct change_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->changes[i]->label);
		free(list->changes[i]);
	}
	free(list->changes);
}

void comparison_release(struct comparison *comparison)
{
	free_list(&comparison->lines);
	free_list(&comparison->paths);
	free_list(&comparison->shapes);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		profile_free(&comparison->runs[side].collapsed);
		profile_release(&comparison->runs[side].profile);
		shapes_release(&comparison->runs[side].shapes);
		lines_release(&comparison->runs[side].lines);
	}
}
