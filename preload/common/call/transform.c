#include "common/call/transform.h"

#include <string.h>

const char r2r_kind_names[R2R_KIND_COUNT][sizeof "REDFT00"] = {
	"R2HC",	   "HC2R",    "DHT",	 "REDFT00", "REDFT01", "REDFT10",
	"REDFT11", "RODFT00", "RODFT01", "RODFT10", "RODFT11",
};

int64_t transform_length(const struct transform *transform, enum transform_side side, int index)
{
	int64_t n = transform->sizes.each[index].n;
	bool is_halved = transform_is_half_complex(transform) &&
			 transform_is_complex(transform, side) &&
			 index == transform->sizes.count - 1;
	return is_halved ? n / 2 + 1 : n;
}

int64_t dimensions_product(const struct dimensions *dimensions)
{
	int64_t product = 1;
	for (int i = 0; i < dimensions->count; i++)
		if (__builtin_mul_overflow(product, dimensions->each[i].n, &product))
			return -1;
	return product;
}

/* In place, a row of reals is padded to hold its complex counterpart. Sizes that overflow only wrap
 * round, since no library would plan them. */
int64_t transform_pack(struct transform *transform, enum transform_side side, int64_t stride)
{
	bool is_padded = transform->is_in_place && transform_is_half_complex(transform) &&
			 !transform_is_complex(transform, side);
	for (int i = transform->sizes.count - 1; i >= 0; i--) {
		uint64_t length = (uint64_t)transform_length(transform, side, i);
		if (is_padded && i == transform->sizes.count - 1)
			length = 2 * (length / 2 + 1);
		transform->sizes.each[i].strides[side] = stride;
		stride = (int64_t)((uint64_t)stride * length);
	}
	return stride;
}

void transform_make_contiguous(struct transform *transform, int64_t howmany)
{
	transform->batch.count = howmany != 1;
	transform->batch.each[0].n = howmany;
	for (int side = 0; side < TRANSFORM_SIDES; side++)
		transform->batch.each[0].strides[side] = transform_pack(transform, side, 1);
}

static bool are_equal(const struct dimensions *a, const struct dimensions *b)
{
	return a->count == b->count && memcmp(a->each, b->each, a->count * sizeof *a->each) == 0;
}

bool transform_is_contiguous(const struct transform *transform)
{
	struct transform packed = *transform;
	transform_make_contiguous(&packed, dimensions_product(&transform->batch));
	return !transform->is_split && are_equal(&packed.sizes, &transform->sizes) &&
	       are_equal(&packed.batch, &transform->batch);
}
