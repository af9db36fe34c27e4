#include "model/shapes.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/client/bench_line.h"
#include "common/probe/system_library.h"
#include "model/outliers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_UNPOOLED_SHAPES 8
/* The preload counts no call whose sizes are likely to make it this long. */
#define LONGEST_COUNTED_NS 32000
#define ROTATION 7

struct shape_key {
	const struct routine *routine;
	const char *library;
	const char *vendor_command;
	const char *left_out;
	const struct operand_file *operand_file;
	const uint64_t *inputs;
	uint64_t words; /* those that are compared */
	bool nested;
	bool is_query;
	bool args_dropped;
	bool is_counted;
};

static uint64_t real_words(const struct routine *routine)
{
	uint64_t words = 0;
	FOR_EACH_FIELD(field, routine) {
		if (field->role == FIELD_INPUT && field_type_is_real(field->type))
			words |= field_word_mask(field->type) << field->word;
	}
	return words;
}

static uint64_t differing_words(const uint64_t *a, const uint64_t *b, uint64_t words)
{
	uint64_t differing = 0;
	for (; words; words &= words - 1) {
		int i = __builtin_ctzll(words);
		differing |= (uint64_t)(a[i] != b[i]) << i;
	}
	return differing;
}

static inline bool have_same_words(const uint64_t *a, const uint64_t *b, uint64_t words)
{
	uint64_t difference = 0;
	for (; words; words &= words - 1)
		difference |= a[__builtin_ctzll(words)] ^ b[__builtin_ctzll(words)];
	return difference == 0;
}

static inline bool has_key(const void *item, const void *wanted)
{
	const struct shape *shape = item;
	const struct shape_key *key = wanted;
	return shape->routine == key->routine && shape->library == key->library &&
	       shape->vendor_command == key->vendor_command && shape->left_out == key->left_out &&
	       shape->is_query == key->is_query && shape->operand_file == key->operand_file &&
	       shape->args_dropped == key->args_dropped && shape->is_counted == key->is_counted &&
	       have_same_words(shape->inputs, key->inputs, key->words);
}

/* A shape does not store `nested`, so has_key cannot compare it. The hash does that: keys that
 * differ only in `nested` never hash alike. The words are hashed apart and then combined, so that
 * the multiplications can overlap. */
static inline uint64_t hash_of(const struct shape_key *key)
{
	uint64_t hash = hash_word(key->nested,
				  (uintptr_t)key->routine + (uintptr_t)key->vendor_command +
					  (uintptr_t)key->left_out + (uintptr_t)key->operand_file);
	for (uint64_t words = key->words; words; words &= words - 1)
		hash = (hash << ROTATION | hash >> (64 - ROTATION)) ^
		       hash_word(0, key->inputs[__builtin_ctzll(words)]);
	return hash_word(0, hash);
}

static struct shape *add_shape(struct hash_table *shapes, const struct shape_key *key)
{
	size_t size = key->routine->input_words * sizeof *key->inputs;
	struct shape *shape = allocate(sizeof *shape + size);
	*shape = (struct shape){.routine = key->routine,
				.library = key->library,
				.vendor_command = key->vendor_command,
				.left_out = key->left_out,
				.operand_file = key->operand_file,
				.is_logged = true,
				.min_ns = UINT64_MAX,
				.level = UINT32_MAX,
				.is_query = key->is_query,
				.args_dropped = key->args_dropped,
				.is_counted = key->is_counted};
	memcpy(shape->inputs, key->inputs, size);
	hash_table_add(shapes, hash_of(key), shape);
	return shape;
}

static uint64_t compared_words(const struct routine *routine)
{
	uint64_t unknown_word =
		routine->input_words ? (uint64_t)1 << (routine->input_words - 1) : 0;
	return routine->shape_words | unknown_word;
}

static void note_varying(struct shape *pool, const uint64_t *inputs, uint64_t reals)
{
	uint64_t differing = differing_words(pool->inputs, inputs, reals & ~pool->varying);
	if (!differing)
		return;
	FOR_EACH_FIELD(field, pool->routine)
		if (field->role == FIELD_INPUT &&
		    (differing >> field->word & field_word_mask(field->type)))
			pool->varying |= (uint64_t)1 << field->word;
}

static struct shape *find_pool(const struct shape_table *table, struct shape_key key,
			       uint64_t reals)
{
	key.words &= ~reals;
	return hash_table_find(&table->pools, hash_of(&key), has_key, &key);
}

static struct shape *add_pool(struct shape_table *table, struct shape_key key, uint64_t reals)
{
	key.words &= ~reals;
	return add_shape(&table->pools, &key);
}

/* `is_first` says that no call came before, not even with other real values if those are pooled. */
static struct shape *shape_for_new_key(struct shape_table *table, const struct shape_key *key,
				       bool *is_first)
{
	uint64_t reals = table->pools_reals ? real_words(key->routine) : 0;
	struct shape *pool = reals ? find_pool(table, *key, reals) : NULL;
	*is_first = !pool;
	if (reals) {
		pool = pool ? pool : add_pool(table, *key, reals);
		note_varying(pool, key->inputs, reals);
		if (pool->members < MOST_UNPOOLED_SHAPES)
			pool->members++;
		else if (table->spare_shapes > 0)
			table->spare_shapes--;
		else
			return pool;
	}
	struct shape *shape = add_shape(&table->shapes, key);
	shape->pool = pool;
	return shape;
}

static const char *non_system_library(struct shape_table *table, const struct function *function)
{
	static char none[] = "";

	uint64_t key = hash_word(0, (uintptr_t)function);
	const char *path = hash_table_find(&table->libraries, key, NULL, NULL);
	if (!path) {
		const struct object_file *library = function->library;
		/* A GPU library comes from a toolkit or a wheel, so none counts as the system's.
		 * The program itself, which has no soname, cannot be loaded as a library. */
		bool special = library && *library->soname &&
			       !is_system_library(function->routine->family, library->path);
		path = special ? library->path : none;
		hash_table_add(&table->libraries, key, (void *)path);
	}
	return path == none ? NULL : path;
}

/* Inlined, so that shapes_add need not build its `part` in memory. */
static inline __attribute__((always_inline)) void add_totals(struct shape *sum,
							     const struct shape *part)
{
	sum->calls += part->calls;
	sum->is_logged &= part->is_logged;
	sum->may_be_cut |= part->may_be_cut;
	sum->is_estimated |= part->is_estimated;
	sum->has_short_nested_calls |= part->has_short_nested_calls;
	sum->is_partial |= part->is_partial;
	sum->total_ns += part->total_ns;
	sum->device_ns += part->device_ns;
	sum->returned_calls += part->returned_calls;
	sum->returned_ns += part->returned_ns;
	sum->good_calls += part->good_calls;
	sum->good_ns += part->good_ns;
	sum->min_ns = part->min_ns < sum->min_ns ? part->min_ns : sum->min_ns;
	if (part->max_ns > sum->max_ns) {
		sum->longest_may_have_waited = part->longest_may_have_waited;
		sum->longest_was_first = part->longest_was_first;
		sum->longest_opened_library = part->longest_opened_library;
	}
	sum->outlier_ns += part->outlier_ns;
	sum->max_ns = part->max_ns > sum->max_ns ? part->max_ns : sum->max_ns;
	sum->level = part->level < sum->level ? part->level : sum->level;
}

void shape_add_totals(struct shape *sum, const struct shape *part)
{
	add_totals(sum, part);
}

/* The inputs of calls whose arguments a summary dropped: all are unknown but a kernel's name. */
static const uint64_t *dropped_inputs(const struct call *call, uint64_t inputs[TRACE_MAX_WORDS])
{
	const struct routine *routine = call->function->routine;
	memset(inputs, 0, routine->input_words * sizeof *inputs);
	uint64_t known = call_kernel(call) ? (uint64_t)1 << routine->kernel->word : 0;
	if (known)
		inputs[routine->kernel->word] = call->inputs[routine->kernel->word];
	if (routine->input_words > 0)
		inputs[routine->input_words - 1] = ~known;
	return inputs;
}

static void note_counted_calls(struct shape_table *table, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (call->count == 0 || !selection_has(table->selection, call))
		return;
	hash_table_add_first(&table->counted, counted_key(routine, call->is_query), routine);
	/* A poll would have had no bench line anyway. */
	if (!routine->catalog || !(routine->catalog->flags & CATALOG_POLLS))
		table->counted_calls += call->count;
}

void shapes_add(void *context, struct call *call)
{
	struct shape_table *table = context;
	bool is_counted = call_was_only_counted(call);
	if (is_counted)
		note_counted_calls(table, call);
	/* Some calls, such as a search for an algorithm, have no bench line and count as 0. A log's
	 * own command for one is still kept, since it may be all that the log has. */
	bool args_dropped = call->totals && call->totals->args_dropped;
	uint64_t count =
		table->for_bench && (args_dropped || !call_has_bench_line(call)) ? 0 : call->count;
	const char *vendor_command = table->for_bench ? call->vendor_command : NULL;
	bool brings_device_time = call->count == 0 && call->device_ns > 0;
	bool keeps_logged_command = table->has_unused_plans && call->vendor_command;
	/* The level-1 bench lines are to hold all of BLAS's work, even beneath a solver. */
	uint32_t level = table->for_bench ? call_blas_level(call) : call_level(call);
	if ((count == 0 && !vendor_command && !brings_device_time && !keeps_logged_command) ||
	    !selection_has_at(table->selection, call, level))
		return;
	const struct routine *routine = call->function->routine;
	uint64_t unknown_inputs[TRACE_MAX_WORDS];
	struct shape_key key = {
		.routine = routine,
		.library = table->for_bench ? non_system_library(table, call->function) : NULL,
		.vendor_command = vendor_command,
		.left_out = table->for_bench ? call->left_out : NULL,
		.operand_file = table->for_bench ? call->operand_file : NULL,
		.inputs = args_dropped ? dropped_inputs(call, unknown_inputs) : call->inputs,
		.words = compared_words(routine),
		.nested = table->for_bench && level > 1,
		.is_query = call->is_query,
		.args_dropped = args_dropped,
		.is_counted = is_counted,
	};
	struct shape *shape = hash_table_find(&table->shapes, hash_of(&key), has_key, &key);
	bool is_first = false;
	if (!shape)
		shape = shape_for_new_key(table, &key, &is_first);
	bool returned = call->ending == ENDED_BY_RETURN;
	struct timed_calls timed = call_timed_on_device(call);
	uint64_t work_ns = routine->is_gpu ? timed.device_ns : call->elapsed_ns;
	bool good = returned && !call->is_estimated && !call_failed(call) && count > 0 &&
		    (work_ns > 0 || !(routine->is_gpu || call->is_logged));
	uint64_t good_calls = routine->is_gpu ? timed.count : count;
	bool has_host_time = returned && !call->is_replayed;
	bool one_time = has_host_time && !call->is_estimated &&
			(!call->is_logged || (count == 1 && call->elapsed_ns > 0));
	uint64_t min_ns = call->totals ? call->totals->min_ns : call->elapsed_ns;
	uint64_t max_ns = call->totals ? call->totals->max_ns : call->elapsed_ns;
	bool may_have_waited =
		max_ns >= SHORTEST_OUTLIER_NS && may_have_been_preempted(call, max_ns);
	add_totals(shape, &(struct shape){
				  .calls = count,
				  .is_logged = call->is_logged,
				  .may_be_cut = call->may_be_cut,
				  .is_estimated = call->is_estimated,
				  .has_short_nested_calls =
					  min_ns < LONGEST_COUNTED_NS && !call_is_outermost(call),
				  .total_ns = call->elapsed_ns,
				  .min_ns = one_time ? min_ns : UINT64_MAX,
				  .max_ns = one_time ? max_ns : 0,
				  .longest_may_have_waited = may_have_waited,
				  .longest_was_first = is_first,
				  .longest_opened_library =
					  may_have_waited && is_first_of_its_library(call),
				  .device_ns = call->device_ns,
				  .returned_calls = has_host_time ? count : 0,
				  .returned_ns = returned ? call->elapsed_ns : 0,
				  .good_calls = good ? good_calls : 0,
				  .good_ns = good ? work_ns : 0,
				  .level = level,
			  });
}

static struct shape_key key_of(const struct shape *shape)
{
	return (struct shape_key){.routine = shape->routine,
				  .inputs = shape->inputs,
				  .words = compared_words(shape->routine),
				  .is_query = shape->is_query,
				  .args_dropped = shape->args_dropped,
				  .is_counted = shape->is_counted};
}

/* Pools go first, so that a new one takes the inputs of its first call and not of any member. */
static void merge_pools(struct shape_table *table, struct shape_table *later)
{
	for (size_t i = 0; i < later->pools.capacity; i++) {
		struct shape *part = later->pools.entries[i].item;
		if (!part)
			continue;
		uint64_t reals = real_words(part->routine);
		struct shape *pool = find_pool(table, key_of(part), reals);
		part->had_earlier_calls = pool != NULL;
		pool = pool ? pool : add_pool(table, key_of(part), reals);
		note_varying(pool, part->inputs, reals);
		pool->varying |= part->varying;
		shape_add_totals(pool, part);
	}
}

void shapes_merge(struct shape_table *table, struct shape_table *later)
{
	table->selection->has_matched |= later->selection->has_matched;
	table->counted_calls += later->counted_calls;
	for (size_t i = 0; i < later->counted.capacity; i++)
		if (later->counted.entries[i].item)
			hash_table_add_first(&table->counted, later->counted.entries[i].hash,
					     later->counted.entries[i].item);
	if (table->shapes.capacity == 0) {
		table->shapes = later->shapes;
		table->pools = later->pools;
		later->shapes = later->pools = (struct hash_table){0};
		return;
	}
	merge_pools(table, later);
	for (size_t i = 0; i < later->shapes.capacity; i++) {
		struct shape *part = later->shapes.entries[i].item;
		if (!part)
			continue;
		struct shape_key key = key_of(part);
		struct shape *shape = hash_table_find(&table->shapes, later->shapes.entries[i].hash,
						      has_key, &key);
		if (shape || (part->pool && part->pool->had_earlier_calls))
			part->longest_was_first = false;
		bool is_first;
		shape_add_totals(shape ? shape : shape_for_new_key(table, &key, &is_first), part);
	}
}

double shape_gflops(const struct shape *shape)
{
	return shape->good_ns ? shape->flops * (double)shape->good_calls / (double)shape->good_ns
			      : NAN;
}

void shapes_release(struct shape_table *table)
{
	hash_table_free(&table->shapes, free);
	hash_table_free(&table->pools, free);
	hash_table_free(&table->libraries, NULL);
	hash_table_free(&table->counted, NULL);
	free(table->sorted);
}
