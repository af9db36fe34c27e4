/* A tensor of cuDNN's graph API, as the program set it. */
#ifndef DIAGTRACE_FEATURES_CUDNN_TENSOR_H
#define DIAGTRACE_FEATURES_CUDNN_TENSOR_H

#include "features/cudnn/descriptors.h"

/* cudnn.def has these numbers too. */
enum tensor_layout {
	LAYOUT_NCHW,
	LAYOUT_NHWC,
	LAYOUT_VECTORISED,
	LAYOUT_STRIDED
};

struct cudnn_tensor {
	int rank; /* 0 if the tensor is not known */
	int type;
	bool is_virtual; /* it passes between two operations, and is never in memory */
	bool is_vectorised;
	int64_t lengths[MOST_TENSOR_AXES]; /* in elements, even if it is vectorised */
	int64_t strides[MOST_TENSOR_AXES];
};

struct cudnn_tensor operand_of(uint64_t operation, enum operand operand);

/* Makes one axis of this one and the next. */
void merge_axes(struct cudnn_tensor *tensor, int axis);

/* For a rank of 3 or more. */
enum tensor_layout layout_of(const struct cudnn_tensor *tensor);

/* Sizes are the program's, and are multiplied without regard to overflow. */
static inline int64_t times(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a * (uint64_t)b);
}

#endif
