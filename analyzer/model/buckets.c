#include "model/buckets.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The catalog does not mark leading dimensions, strides and workspaces, but every library names
 * them alike. */
static bool describes_layout(const char *name)
{
	return strncasecmp(name, "ld", 2) == 0 || strncasecmp(name, "inc", 3) == 0 ||
	       strcasestr(name, "stride") || strcasestr(name, "work");
}

enum bucket_role bucket_role_of(const struct routine *routine, const struct field *field)
{
	if (!field_is_in_shape(routine, field) || field_type_is_real(field->type))
		return BUCKET_IGNORES;
	if (field->type != FIELD_SIGNED && field->type != FIELD_UNSIGNED)
		return BUCKET_MODE;
	return describes_layout(field->name) ? BUCKET_IGNORES : BUCKET_SIZE;
}

static int64_t size_in(const struct shape *shape, const struct field *field, const uint64_t *inputs)
{
	return field_value(shape->routine, field, inputs).integer;
}

/* The ranges are 1, 2, 3 to 4, 5 to 8, and so on. A value under 1 is no size, and stays apart. */
static int64_t range_of(int64_t size)
{
	return size <= 1 ? size : 65 - __builtin_clzll((uint64_t)size - 1);
}

struct bucket_key {
	const struct routine *routine;
	uint64_t flags;
	uint64_t unknown;
	uint64_t words[TRACE_MAX_WORDS];
};

static size_t make_key(const struct shape *shape, struct bucket_key *key)
{
	const struct routine *routine = shape->routine;
	*key = (struct bucket_key){routine, .flags = 4U * shape->is_counted + 2U * shape->is_query +
						     shape->args_dropped};
	FOR_EACH_FIELD(field, routine) {
		enum bucket_role role = bucket_role_of(routine, field);
		if (role == BUCKET_IGNORES)
			continue;
		struct value value = field_value(routine, field, shape->inputs);
		if (value.kind == VALUE_UNKNOWN)
			key->unknown |= (uint64_t)1 << field->word;
		else
			key->words[field->word] = role == BUCKET_SIZE
							  ? (uint64_t)range_of(value.integer)
							  : shape->inputs[field->word];
	}
	return offsetof(struct bucket_key, words) + routine->input_words * sizeof *key->words;
}

static bool has_key(const void *bucket, const void *wanted)
{
	struct bucket_key key;
	size_t size = make_key(bucket, &key);
	return memcmp(&key, wanted, size) == 0;
}

static struct shape *new_bucket(const struct shape *shape)
{
	size_t size = shape->routine->input_words * sizeof *shape->inputs;
	struct shape *bucket = allocate(sizeof *bucket + 2 * size);
	memcpy(bucket, shape, sizeof *shape + size);
	memcpy(bucket->inputs + shape->routine->input_words, shape->inputs, size);
	bucket->is_bucket = true;
	return bucket;
}

/* The bucket's flops are a mean over the calls that its GFLOP/s counts, or over all if none is. */
static double mean_flops(const struct shape *a, const struct shape *b)
{
	bool has_rate = a->good_calls || b->good_calls;
	double a_calls = (double)(has_rate ? a->good_calls : a->calls);
	double b_calls = (double)(has_rate ? b->good_calls : b->calls);
	if (a_calls == 0 || b_calls == 0)
		return b_calls == 0 ? a->flops : b->flops;
	return (a->flops * a_calls + b->flops * b_calls) / (a_calls + b_calls);
}

static void add_to_bucket(struct shape *bucket, const struct shape *shape)
{
	uint64_t *greatest = bucket->inputs + bucket->routine->input_words;
	FOR_EACH_FIELD(field, shape->routine) {
		if (bucket_role_of(shape->routine, field) != BUCKET_SIZE)
			continue;
		int64_t size = size_in(shape, field, shape->inputs);
		if (size < size_in(bucket, field, bucket->inputs))
			bucket->inputs[field->word] = shape->inputs[field->word];
		if (size > size_in(bucket, field, greatest))
			greatest[field->word] = shape->inputs[field->word];
	}
	bucket->flops = mean_flops(bucket, shape);
	shape_add_totals(bucket, shape);
}

void shapes_to_buckets(struct shape_table *table)
{
	struct hash_table buckets = {0};
	size_t count = 0;
	for (size_t i = 0; i < table->count; i++) {
		struct bucket_key key;
		size_t size = make_key(table->sorted[i], &key);
		uint64_t hash = hash_bytes(0, &key, size);
		struct shape *bucket = hash_table_find(&buckets, hash, has_key, &key);
		if (bucket) {
			add_to_bucket(bucket, table->sorted[i]);
			continue;
		}
		bucket = new_bucket(table->sorted[i]);
		hash_table_add(&buckets, hash, bucket);
		table->sorted[count++] = bucket;
	}
	hash_table_free(&table->shapes, free);
	table->shapes = buckets;
	table->count = count;
	shapes_sort(table);
}
