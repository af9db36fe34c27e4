/* A memory descriptor of either release, and how oneDNN's log spells it. */
#ifndef DIAGTRACE_FEATURES_ONEDNN_TENSOR_H
#define DIAGTRACE_FEATURES_ONEDNN_TENSOR_H

#include "features/onednn/library.h"

/* It points into the descriptor. The strides and blocks are set only in the blocked format. */
struct tensor {
	int rank; /* 0 if there is no such tensor */
	int type;
	int format;
	int block_count;
	int64_t offset;
	const int64_t *dims;
	const int64_t *padded_dims;
	const int64_t *strides;
	const int64_t *block_sizes;
	const int64_t *block_dims;
	bool is_compensated; /* sums for int8 arithmetic follow its elements */
};

/* The descriptor may be NULL. */
struct tensor tensor_read(const struct onednn *library, const void *descriptor);

/* A bit for each dimension that is not 1. */
unsigned tensor_mask(const struct tensor *tensor);

/* As in src:f32::blocked:aBcd16b::f0. Nothing is written for a tensor that is absent. */
void describe_tensor(struct description *out, const struct onednn *library, const char *name,
		     const struct tensor *tensor);

/* As in :aBcd16b, or in :ab:64x1 if it is not dense. */
void describe_layout(struct description *out, const struct tensor *tensor);

/* As in 2x3x4. */
void describe_sizes(struct description *out, const char *before, const int64_t *sizes, int count);

#endif
