/* What is kept of each descriptor of cuDNN's graph API, as the attributes of an object. */
#ifndef DIAGTRACE_FEATURES_CUDNN_DESCRIPTORS_H
#define DIAGTRACE_FEATURES_CUDNN_DESCRIPTORS_H

#include "features/state/objects.h"

#define MOST_TENSOR_AXES 8
#define MOST_SPATIAL_AXES 3

/* cudnn.def has the first three too. The rest overlap, as each is for one kind of descriptor. */
enum backend_attribute {
	BACKEND_GRAPH, /* the text that describes it */
	BACKEND_KIND,
	BACKEND_HAS_NEW_SHAPES, /* of a variant pack that overrides its plan's */

	KEPT_TYPE = BACKEND_KIND + 1, /* of a tensor's elements, or of the arithmetic */
	KEPT_MODE,
	KEPT_RANK, /* of a tensor, or a convolution's count of spatial axes */

	KEPT_IS_VIRTUAL = KEPT_MODE,
	KEPT_VECTOR_COUNT = KEPT_RANK + 1,
	KEPT_VECTOR_AXIS,
	KEPT_LENGTHS,
	KEPT_STRIDES = KEPT_LENGTHS + MOST_TENSOR_AXES,

	KEPT_PADS = KEPT_RANK + 1,
	KEPT_FILTER_STRIDES = KEPT_PADS + MOST_SPATIAL_AXES,
	KEPT_DILATIONS = KEPT_FILTER_STRIDES + MOST_SPATIAL_AXES,

	KEPT_PHASE = KEPT_RANK + 1,
	KEPT_IS_MASKED, /* the operation skips work, by lengths or a mask that are on the device */
	KEPT_IS_PAGED,
};

_Static_assert(KEPT_STRIDES + MOST_TENSOR_AXES <= OBJECT_ATTRIBUTES, "a tensor must fit");

/* A program may destroy an operand as soon as it has set it. So an operation keeps a copy of each,
 * at its own address plus one of these. No other descriptor can lie that close. */
enum operand {
	OPERAND_X = 1,
	OPERAND_W,
	OPERAND_Y,
	OPERAND_CONVOLUTION,

	OPERAND_A = OPERAND_X,
	OPERAND_B,
	OPERAND_C,

	OPERAND_Q = OPERAND_X,
	OPERAND_K,
	OPERAND_V,

	OPERAND_SCALE = OPERAND_W,
};

static inline int64_t kept_or(uint64_t descriptor, unsigned attribute, int64_t otherwise)
{
	object_get(descriptor, attribute, &otherwise);
	return otherwise;
}

/* -1 if the descriptor was made unseen. */
static inline int64_t kind_of(uint64_t descriptor)
{
	return kept_or(descriptor, BACKEND_KIND, -1);
}

#endif
