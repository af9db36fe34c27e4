#include "features/cudnn/descriptors.h"

#include "common/base/count.h"
#include "features/cudnn/builtins.h"
#include "features/cudnn/cudnn_abi.h"
#include "features/cudnn/graph.h"
#include "features/state/state_rule.h"
#include "record/load_args.h"

/* The positions of the arguments of cudnnBackendSetAttribute, and then of its getter. */
enum {
	ARG_NAME = 1,
	ARG_TYPE,
	ARG_COUNT,
	ARG_VALUES
};
enum {
	ARG_COUNT_GOT = ARG_COUNT + 1,
	ARG_VALUES_GOT
};

enum action {
	IGNORE,
	KEEP_BOOLEAN,
	KEEP_ENUM,
	KEEP_INTEGER,
	KEEP_TENSOR_AXES,
	KEEP_SPATIAL_AXES,
	NOTE_PRESENCE,
	COPY_OPERAND,
	COPY_POINTWISE,
	PASS_GRAPH_ON,
	DESCRIBE_GRAPH,
	FORGET_GRAPH,
};

/* By the attribute's name. */
static const struct followed {
	uint8_t action;
	uint8_t place; /* an attribute, or an operand */
} followed[] = {
	[ATTR_TENSOR_DATA_TYPE] = {KEEP_ENUM, KEPT_TYPE},
	[ATTR_TENSOR_DIMENSIONS] = {KEEP_TENSOR_AXES, KEPT_LENGTHS},
	[ATTR_TENSOR_STRIDES] = {KEEP_TENSOR_AXES, KEPT_STRIDES},
	[ATTR_TENSOR_VECTOR_COUNT] = {KEEP_INTEGER, KEPT_VECTOR_COUNT},
	[ATTR_TENSOR_VECTORIZED_DIMENSION] = {KEEP_INTEGER, KEPT_VECTOR_AXIS},
	[ATTR_TENSOR_IS_VIRTUAL] = {KEEP_BOOLEAN, KEPT_IS_VIRTUAL},

	[ATTR_CONVOLUTION_COMP_TYPE] = {KEEP_ENUM, KEPT_TYPE},
	[ATTR_CONVOLUTION_CONV_MODE] = {KEEP_ENUM, KEPT_MODE},
	[ATTR_CONVOLUTION_SPATIAL_DIMS] = {KEEP_INTEGER, KEPT_RANK},
	[ATTR_CONVOLUTION_PRE_PADDINGS] = {KEEP_SPATIAL_AXES, KEPT_PADS},
	[ATTR_CONVOLUTION_FILTER_STRIDES] = {KEEP_SPATIAL_AXES, KEPT_FILTER_STRIDES},
	[ATTR_CONVOLUTION_DILATIONS] = {KEEP_SPATIAL_AXES, KEPT_DILATIONS},
	[ATTR_OPERATION_CONVOLUTION_FORWARD_X] = {COPY_OPERAND, OPERAND_X},
	[ATTR_OPERATION_CONVOLUTION_FORWARD_W] = {COPY_OPERAND, OPERAND_W},
	[ATTR_OPERATION_CONVOLUTION_FORWARD_Y] = {COPY_OPERAND, OPERAND_Y},
	[ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC] = {COPY_OPERAND, OPERAND_CONVOLUTION},
	[ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX] = {COPY_OPERAND, OPERAND_X},
	[ATTR_OPERATION_CONVOLUTION_BWD_DATA_W] = {COPY_OPERAND, OPERAND_W},
	[ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY] = {COPY_OPERAND, OPERAND_Y},
	[ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC] = {COPY_OPERAND, OPERAND_CONVOLUTION},
	[ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X] = {COPY_OPERAND, OPERAND_X},
	[ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW] = {COPY_OPERAND, OPERAND_W},
	[ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY] = {COPY_OPERAND, OPERAND_Y},
	[ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC] = {COPY_OPERAND, OPERAND_CONVOLUTION},

	[ATTR_POINTWISE_MODE] = {KEEP_ENUM, KEPT_MODE},
	[ATTR_POINTWISE_MATH_PREC] = {KEEP_ENUM, KEPT_TYPE},
	[ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR] = {COPY_POINTWISE, 0},

	[ATTR_OPERATION_MATMUL_ADESC] = {COPY_OPERAND, OPERAND_A},
	[ATTR_OPERATION_MATMUL_BDESC] = {COPY_OPERAND, OPERAND_B},
	[ATTR_OPERATION_MATMUL_CDESC] = {COPY_OPERAND, OPERAND_C},
	[ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},

	[ATTR_OPERATION_NORM_FWD_MODE] = {KEEP_ENUM, KEPT_MODE},
	[ATTR_OPERATION_NORM_FWD_PHASE] = {KEEP_ENUM, KEPT_PHASE},
	[ATTR_OPERATION_NORM_FWD_XDESC] = {COPY_OPERAND, OPERAND_X},
	[ATTR_OPERATION_NORM_FWD_SCALE_DESC] = {COPY_OPERAND, OPERAND_SCALE},
	[ATTR_OPERATION_NORM_BWD_MODE] = {KEEP_ENUM, KEPT_MODE},
	[ATTR_OPERATION_NORM_BWD_XDESC] = {COPY_OPERAND, OPERAND_X},
	[ATTR_OPERATION_NORM_BWD_SCALE_DESC] = {COPY_OPERAND, OPERAND_SCALE},

	[ATTR_OPERATION_SDPA_FWD_QDESC] = {COPY_OPERAND, OPERAND_Q},
	[ATTR_OPERATION_SDPA_FWD_KDESC] = {COPY_OPERAND, OPERAND_K},
	[ATTR_OPERATION_SDPA_FWD_VDESC] = {COPY_OPERAND, OPERAND_V},
	[ATTR_OPERATION_SDPA_FWD_PAGE_TABLE_KDESC] = {NOTE_PRESENCE, KEPT_IS_PAGED},
	[ATTR_OPERATION_SDPA_FWD_BLOCK_MASK_DESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_SDPA_FWD_SEQ_LEN_QDESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_SDPA_FWD_SEQ_LEN_KVDESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_SDPA_FWD_SUBGRAPH] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_SDPA_BWD_QDESC] = {COPY_OPERAND, OPERAND_Q},
	[ATTR_OPERATION_SDPA_BWD_KDESC] = {COPY_OPERAND, OPERAND_K},
	[ATTR_OPERATION_SDPA_BWD_VDESC] = {COPY_OPERAND, OPERAND_V},
	[ATTR_OPERATION_SDPA_BWD_SEQ_LEN_QDESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},
	[ATTR_OPERATION_SDPA_BWD_SEQ_LEN_KVDESC] = {NOTE_PRESENCE, KEPT_IS_MASKED},

	[ATTR_OPERATIONGRAPH_OPS] = {DESCRIBE_GRAPH, 0},
	[ATTR_ENGINE_OPERATION_GRAPH] = {PASS_GRAPH_ON, 0},
	[ATTR_ENGINEHEUR_OPERATION_GRAPH] = {PASS_GRAPH_ON, 0},
	[ATTR_ENGINEHEUR_RESULTS] = {PASS_GRAPH_ON, 0},
	[ATTR_ENGINECFG_ENGINE] = {PASS_GRAPH_ON, 0},
	[ATTR_EXECUTION_PLAN_ENGINE_CONFIG] = {PASS_GRAPH_ON, 0},
	[ATTR_EXECUTION_PLAN_JSON_REPRESENTATION] = {FORGET_GRAPH, 0},
	[ATTR_VARIANT_PACK_OVERRIDE_UNIQUE_IDS] = {NOTE_PRESENCE, BACKEND_HAS_NEW_SHAPES},
};

static int64_t argument(const struct rule_call *call, size_t position)
{
	return state_rule_argument(position, call).number;
}

static const struct followed *followed_in(const struct rule_call *call)
{
	uint64_t name = (uint64_t)argument(call, ARG_NAME);
	return name < COUNT(followed) && followed[name].action != IGNORE ? &followed[name] : NULL;
}

static void keep(uint64_t descriptor, unsigned attribute, int64_t value)
{
	object_set(descriptor, attribute, &value);
}

static void copy_attribute(uint64_t to, uint64_t from, unsigned attribute)
{
	int64_t value;
	object_set(to, attribute, object_get(from, attribute, &value) ? &value : NULL);
}

static void copy_descriptor(uint64_t to, uint64_t from)
{
	object_create(to);
	for (unsigned attribute = 0; attribute < OBJECT_ATTRIBUTES; attribute++)
		copy_attribute(to, from, attribute);
}

static void keep_axes(uint64_t descriptor, unsigned first, const char *values, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		keep(descriptor, first + i, READ_AS(int64_t, values + i * sizeof(int64_t)));
}

/* cuDNN has accepted the values, so they have the attribute's own type. */
static void follow(const struct followed *attribute, uint64_t descriptor, const char *values,
		   int64_t count)
{
	switch (attribute->action) {
	case KEEP_BOOLEAN:
		keep(descriptor, attribute->place, *values != 0);
		break;
	case KEEP_ENUM:
		keep(descriptor, attribute->place, READ_AS(int32_t, values));
		break;
	case KEEP_INTEGER:
		keep_axes(descriptor, attribute->place, values, 1);
		break;
	case KEEP_TENSOR_AXES:
		keep(descriptor, KEPT_RANK, count);
		keep_axes(descriptor, attribute->place, values,
			  count <= MOST_TENSOR_AXES ? count : 0);
		break;
	case KEEP_SPATIAL_AXES:
		keep_axes(descriptor, attribute->place, values,
			  count <= MOST_SPATIAL_AXES ? count : 0);
		break;
	case NOTE_PRESENCE:
		keep(descriptor, attribute->place, 1);
		break;
	case COPY_OPERAND:
		copy_descriptor(descriptor + attribute->place, READ_AS(uintptr_t, values));
		break;
	case COPY_POINTWISE:
		copy_attribute(descriptor, READ_AS(uintptr_t, values), KEPT_MODE);
		copy_attribute(descriptor, READ_AS(uintptr_t, values), KEPT_TYPE);
		break;
	case PASS_GRAPH_ON:
		copy_attribute(descriptor, READ_AS(uintptr_t, values), BACKEND_GRAPH);
		break;
	case DESCRIBE_GRAPH: {
		struct rule_value text =
			describe_graph((struct graph){(const uintptr_t *)values, count});
		object_set(descriptor, BACKEND_GRAPH, text.known ? &text.number : NULL);
		break;
	}
	default:
		object_set(descriptor, BACKEND_GRAPH, NULL);
	}
}

struct rule_value cudnn_attribute_set(const struct rule_call *call, int64_t operand)
{
	const struct followed *attribute = followed_in(call);
	if (!attribute)
		return UNKNOWN_VALUE;
	const char *values = (const char *)argument(call, ARG_VALUES);
	int64_t count = argument(call, ARG_COUNT);
	if (values && count > 0)
		follow(attribute, (uint64_t)operand, values, count);
	return UNKNOWN_VALUE;
}

/* The getter overwrites descriptors that the program made. That is how heuristics give their engine
 * configurations. What is written into any other kind is not followed, so it becomes unknown. */
struct rule_value cudnn_attribute_got(const struct rule_call *call, int64_t operand)
{
	const struct followed *attribute = followed_in(call);
	const uintptr_t *written = (const uintptr_t *)argument(call, ARG_VALUES_GOT);
	const int64_t *available = (const int64_t *)argument(call, ARG_COUNT_GOT);
	int64_t count = argument(call, ARG_COUNT);
	if (argument(call, ARG_TYPE) != TYPE_BACKEND_DESCRIPTOR || !written)
		return UNKNOWN_VALUE;
	if (available && *available < count)
		count = *available;
	for (int64_t i = 0; i < count; i++) {
		object_create(written[i]);
		if (attribute && attribute->action == PASS_GRAPH_ON)
			copy_attribute(written[i], (uint64_t)operand, BACKEND_GRAPH);
	}
	return UNKNOWN_VALUE;
}
