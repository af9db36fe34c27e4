#include "features/cudnn/tensor.h"

#include "features/cudnn/builtins.h"

/* An older descriptor has the lengths of N, C, D, H and W, and then their strides. */
#define OLDER_AXES 5
#define OLDER_DEPTH_AXIS 2

struct cudnn_tensor operand_of(uint64_t operation, enum operand operand)
{
	uint64_t copy = operation + operand;
	int64_t rank = kept_or(copy, KEPT_RANK, 0);
	if (kind_of(copy) < 0 || rank > MOST_TENSOR_AXES)
		return (struct cudnn_tensor){0};
	int64_t vector_count = kept_or(copy, KEPT_VECTOR_COUNT, 1);
	int64_t vector_axis = kept_or(copy, KEPT_VECTOR_AXIS, -1);
	struct cudnn_tensor tensor = {.rank = (int)rank,
				      .type = (int)kept_or(copy, KEPT_TYPE, 0),
				      .is_virtual = kept_or(copy, KEPT_IS_VIRTUAL, 0),
				      .is_vectorised = vector_count > 1};
	for (int i = 0; i < rank; i++) {
		tensor.lengths[i] = times(kept_or(copy, KEPT_LENGTHS + i, 0),
					  i == vector_axis ? vector_count : 1);
		tensor.strides[i] = kept_or(copy, KEPT_STRIDES + i, 0);
	}
	return tensor;
}

static void remove_axis(struct cudnn_tensor *tensor, int axis)
{
	tensor->rank--;
	for (int i = axis; i < tensor->rank; i++) {
		tensor->lengths[i] = tensor->lengths[i + 1];
		tensor->strides[i] = tensor->strides[i + 1];
	}
}

/* Two axes that do not run on from one another get a stride that no packed layout has. */
void merge_axes(struct cudnn_tensor *tensor, int axis)
{
	int64_t *lengths = &tensor->lengths[axis];
	int64_t *strides = &tensor->strides[axis];
	if (lengths[1] == 1)
		strides[1] = strides[0];
	else if (lengths[0] != 1 && strides[0] != times(strides[1], lengths[1]))
		strides[1] = 0;
	lengths[1] = times(lengths[0], lengths[1]);
	remove_axis(tensor, axis);
}

/* The stride of an axis of length 1 does not matter. */
static bool is_packed_as(const struct cudnn_tensor *tensor, enum tensor_layout layout)
{
	int64_t expected = 1;
	for (int place = tensor->rank - 1; place >= 0; place--) {
		int axis = layout == LAYOUT_NCHW || place == 0 ? place
			   : place == tensor->rank - 1	       ? 1
							       : place + 1;
		if (tensor->lengths[axis] != 1 && tensor->strides[axis] != expected)
			return false;
		expected = times(expected, tensor->lengths[axis]);
	}
	return true;
}

/* A 1x1 filter fits both layouts. Its strides still show which one the program meant. */
enum tensor_layout layout_of(const struct cudnn_tensor *tensor)
{
	if (tensor->is_vectorised)
		return LAYOUT_VECTORISED;
	bool is_first = is_packed_as(tensor, LAYOUT_NCHW);
	if (is_packed_as(tensor, LAYOUT_NHWC) &&
	    (!is_first || tensor->strides[1] < tensor->strides[2]))
		return LAYOUT_NHWC;
	return is_first ? LAYOUT_NCHW : LAYOUT_STRIDED;
}

struct rule_value cudnn_layout(const struct rule_call *call, int64_t operand)
{
	(void)call;
	struct cudnn_tensor tensor = {.rank = OLDER_AXES};
	for (int i = 0; i < OLDER_AXES; i++)
		if (!object_get(operand, i, &tensor.lengths[i]) ||
		    !object_get(operand, OLDER_AXES + i, &tensor.strides[i]))
			return UNKNOWN_VALUE;
	if (tensor.lengths[OLDER_DEPTH_AXIS] == 1)
		remove_axis(&tensor, OLDER_DEPTH_AXIS);
	return KNOWN_VALUE(layout_of(&tensor));
}
