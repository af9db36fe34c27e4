#include "features/onednn/tensor.h"

#include <inttypes.h>
#include <string.h>

static uint64_t element_count(const struct tensor *tensor)
{
	uint64_t count = 1;
	for (int i = 0; i < tensor->rank; i++)
		count *= (uint64_t)tensor->padded_dims[i];
	return count;
}

static int64_t block_size(const struct tensor *tensor, int dim)
{
	int64_t size = 1;
	for (int i = 0; i < tensor->block_count; i++)
		size *= tensor->block_dims[i] == dim ? tensor->block_sizes[i] : 1;
	return size;
}

static int64_t blocks_along(const struct tensor *tensor, int dim)
{
	return tensor->padded_dims[dim] / block_size(tensor, dim);
}

static bool is_set_at_run_time(const struct tensor *tensor)
{
	for (int i = 0; i < tensor->rank; i++)
		if (tensor->dims[i] == ONEDNN_RUNTIME_VALUE ||
		    tensor->strides[i] == ONEDNN_RUNTIME_VALUE)
			return true;
	return false;
}

static bool is_dense(const struct tensor *tensor)
{
	uint64_t span = 0;
	for (int i = 0; i < tensor->rank; i++) {
		uint64_t reach = (uint64_t)blocks_along(tensor, i) * (uint64_t)tensor->strides[i];
		span = blocks_along(tensor, i) > 1 && reach > span ? reach : span;
	}
	bool is_one_block = true;
	for (int i = 0; i < tensor->rank; i++)
		is_one_block &= blocks_along(tensor, i) == 1;
	return is_one_block || element_count(tensor) == 0 || span == element_count(tensor);
}

static struct tensor read_structure(const struct onednn2_memory_desc *descriptor)
{
	return (struct tensor){
		descriptor->ndims,	 descriptor->data_type,	      descriptor->format_kind,
		descriptor->inner_nblks, descriptor->offset0,	      descriptor->dims,
		descriptor->padded_dims, descriptor->strides,	      descriptor->inner_blks,
		descriptor->inner_idxs,	 descriptor->extra_flags != 0};
}

static struct tensor ask_library(const struct onednn *library, const void *descriptor)
{
	int (*query)(const void *, int, void *) = library->v3.memory_desc_query;
	struct tensor tensor = {0};
	if (query(descriptor, QUERY_NDIMS, &tensor.rank) || tensor.rank == 0 ||
	    query(descriptor, QUERY_DATA_TYPE, &tensor.type) ||
	    query(descriptor, QUERY_FORMAT_KIND, &tensor.format) ||
	    query(descriptor, QUERY_DIMS, (void *)&tensor.dims) ||
	    query(descriptor, QUERY_PADDED_DIMS, (void *)&tensor.padded_dims) ||
	    query(descriptor, QUERY_SUBMEMORY_OFFSET, &tensor.offset))
		return (struct tensor){0};
	if (tensor.format != ONEDNN_FORMAT_BLOCKED)
		return tensor;
	if (query(descriptor, QUERY_STRIDES, (void *)&tensor.strides) ||
	    query(descriptor, QUERY_INNER_NBLKS, &tensor.block_count) ||
	    query(descriptor, QUERY_INNER_BLKS, (void *)&tensor.block_sizes) ||
	    query(descriptor, QUERY_INNER_IDXS, (void *)&tensor.block_dims))
		return (struct tensor){0};
	/* Release 3 has no query for the compensation, but counts it in the size. */
	tensor.is_compensated = strcmp(library->dt2str(tensor.type), "s8") == 0 &&
				!is_set_at_run_time(&tensor) && is_dense(&tensor) &&
				tensor.offset == 0 &&
				library->memory_desc_get_size(descriptor) > element_count(&tensor);
	return tensor;
}

struct tensor tensor_read(const struct onednn *library, const void *descriptor)
{
	if (!descriptor)
		return (struct tensor){0};
	return library->release == 2 ? read_structure(descriptor)
				     : ask_library(library, descriptor);
}

unsigned tensor_mask(const struct tensor *tensor)
{
	unsigned mask = 0;
	for (int i = 0; i < tensor->rank; i++)
		mask |= (unsigned)(tensor->dims[i] != 1) << i;
	return mask;
}

void describe_sizes(struct description *out, const char *before, const int64_t *sizes, int count)
{
	for (int i = 0; i < count; i++)
		if (sizes[i] == ONEDNN_RUNTIME_VALUE)
			describe(out, "%s*", i ? "x" : before);
		else
			describe(out, "%s%" PRId64, i ? "x" : before, sizes[i]);
}

/* A stride of 0 counts as the largest. */
static bool is_outside(const struct tensor *tensor, int dim, int other)
{
	uint64_t stride = (uint64_t)tensor->strides[dim] - 1;
	uint64_t other_stride = (uint64_t)tensor->strides[other] - 1;
	if (stride != other_stride)
		return stride > other_stride;
	if (blocks_along(tensor, dim) != blocks_along(tensor, other))
		return blocks_along(tensor, dim) > blocks_along(tensor, other);
	return dim < other;
}

void describe_layout(struct description *out, const struct tensor *tensor)
{
	if (is_set_at_run_time(tensor)) {
		describe(out, ":*");
		return;
	}
	char letters[ONEDNN_MAX_NDIMS + 1] = "";
	for (int dim = 0; dim < tensor->rank; dim++) {
		int place = 0;
		for (int other = 0; other < tensor->rank; other++)
			place += is_outside(tensor, other, dim);
		letters[place] = (char)((block_size(tensor, dim) == 1 ? 'a' : 'A') + dim);
	}
	describe(out, ":%s", letters);
	for (int i = 0; i < tensor->block_count; i++)
		describe(out, "%" PRId64 "%c", tensor->block_sizes[i],
			 (char)('a' + tensor->block_dims[i]));
	if (!is_dense(tensor))
		describe_sizes(out, ":", tensor->strides, tensor->rank);
}

void describe_tensor(struct description *out, const struct onednn *library, const char *name,
		     const struct tensor *tensor)
{
	if (tensor->rank == 0)
		return;
	bool is_padded =
		memcmp(tensor->dims, tensor->padded_dims, tensor->rank * sizeof *tensor->dims) != 0;
	describe(out, "%s%s:%s:%s%s:%s", out->text[out->length - 1] == ',' ? "" : " ", name,
		 library->dt2str(tensor->type), is_padded ? "p" : "", tensor->offset ? "0" : "",
		 library->fmt_kind2str(tensor->format));
	if (tensor->format == ONEDNN_FORMAT_BLOCKED)
		describe_layout(out, tensor);
	else
		describe(out, ":");
	describe(out, ":f%d", tensor->is_compensated);
}
