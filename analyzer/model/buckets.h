/* Grouping shapes of similar size. A bucket is a shape that sums the calls to one function with the
 * same modes, whose sizes lie between the same powers of two. */
#ifndef DIAGTRACE_MODEL_BUCKETS_H
#define DIAGTRACE_MODEL_BUCKETS_H

#include "model/shapes.h"

/* Puts buckets in the place of a finished table's shapes. */
void shapes_to_buckets(struct shape_table *table);

enum bucket_role {
	BUCKET_IGNORES, /* real scalars, and the layout of operands and workspaces */
	BUCKET_SIZE,
	BUCKET_MODE,
};

enum bucket_role bucket_role_of(const struct routine *routine, const struct field *field);

/* A bucket's `inputs` hold the least of each size that it has. These hold the greatest. */
static inline const uint64_t *bucket_greatest(const struct shape *bucket)
{
	return bucket->inputs + bucket->routine->input_words;
}

#endif
