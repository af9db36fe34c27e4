#include "features/onednn/builtins.h"
#include "features/onednn/tensor.h"
#include "features/state/state_rule.h"

#include <string.h>

#define POSITION_OF_ARGS 3

static void describe_sum(struct description *out, const struct onednn *library, const void *list,
			 int index)
{
	__auto_type get = library->release == 2 ? library->v2.post_ops_get_params_sum_v3
						: library->v3.post_ops_get_params_sum;
	uint32_t scale = ONEDNN_FLOAT_ONE;
	int32_t zero_point = 0;
	int type = 0;
	out->is_spoilt |= !get || get(list, index, &scale, &zero_point, &type);
	describe(out, "sum");
	if (scale != ONEDNN_FLOAT_ONE || zero_point || type)
		describe_float(out, ":", scale);
	if (zero_point || type)
		describe(out, ":%d", zero_point);
	if (type)
		describe(out, ":%s", library->dt2str(type));
}

static void describe_eltwise(struct description *out, const struct onednn *library,
			     const void *list, int index)
{
	int algorithm = 0;
	uint32_t alpha = 0;
	uint32_t beta = 0;
	uint32_t scale = ONEDNN_FLOAT_ONE;
	int status = -1;
	if (library->v2.post_ops_get_params_eltwise)
		status = library->v2.post_ops_get_params_eltwise(list, index, &scale, &algorithm,
								 &alpha, &beta);
	else if (library->v3.post_ops_get_params_eltwise)
		status = library->v3.post_ops_get_params_eltwise(list, index, &algorithm, &alpha,
								 &beta);
	out->is_spoilt |= status != 0;
	describe(out, "%s", library->alg_kind2str(algorithm));
	if (alpha || beta || scale != ONEDNN_FLOAT_ONE)
		describe_float(out, ":", alpha);
	if (beta || scale != ONEDNN_FLOAT_ONE)
		describe_float(out, ":", beta);
	if (scale != ONEDNN_FLOAT_ONE)
		describe_float(out, ":", scale);
}

static void describe_binary(struct description *out, const struct onednn *library, const void *list,
			    int index)
{
	int algorithm = 0;
	const void *descriptor = NULL;
	out->is_spoilt |= !library->post_ops_get_params_binary ||
			  library->post_ops_get_params_binary(list, index, &algorithm, &descriptor);
	struct tensor operand = tensor_read(library, descriptor);
	unsigned mask = tensor_mask(&operand);
	describe(out, "%s:%s:%u", library->alg_kind2str(algorithm), library->dt2str(operand.type),
		 mask);
	if (operand.format == ONEDNN_FORMAT_ANY)
		describe(out, ":any");
	else if (operand.format == ONEDNN_FORMAT_BLOCKED && __builtin_popcount(mask) != 1)
		describe_layout(out, &operand);
}

static void describe_post_ops(struct description *out, const struct onednn *library,
			      const void *attr)
{
	const void *list = NULL;
	if (!library->primitive_attr_get_post_ops || !library->post_ops_len ||
	    !library->post_ops_get_kind || library->primitive_attr_get_post_ops(attr, &list)) {
		out->is_spoilt = true;
		return;
	}
	for (int i = 0; i < library->post_ops_len(list); i++) {
		const char *kind = library->prim_kind2str(library->post_ops_get_kind(list, i));
		describe(out, "%s", i ? "+" : "attr-post-ops:");
		if (strcmp(kind, "sum") == 0)
			describe_sum(out, library, list, i);
		else if (strcmp(kind, "eltwise") == 0)
			describe_eltwise(out, library, list, i);
		else if (strcmp(kind, "binary") == 0)
			describe_binary(out, library, list, i);
		else
			describe(out, "fused_%s", kind);
	}
}

/* Each mode is 0 by default, and in a release that lacks it. */
static int mode_of(const void *attr, int (*get)(const void *, int *))
{
	int mode = 0;
	return get && get(attr, &mode) == 0 ? mode : 0;
}

static void describe_modes(struct description *out, const struct onednn *library, const void *attr)
{
	if (mode_of(attr, library->primitive_attr_get_scratchpad_mode))
		describe(out, "attr-scratchpad:user ");
	int mode = mode_of(attr, library->primitive_attr_get_fpmath_mode);
	if (mode && library->fpmath_mode2str)
		describe(out, "attr-fpmath:%s ", library->fpmath_mode2str(mode));
	mode = mode_of(attr, library->v3.primitive_attr_get_accumulation_mode);
	if (mode && library->v3.accumulation_mode2str)
		describe(out, "attr-acc-mode:%s ", library->v3.accumulation_mode2str(mode));
	if (mode_of(attr, library->v3.primitive_attr_get_deterministic))
		describe(out, "attr-deterministic:1 ");
}

static void describe_output_scales(struct description *out, const struct onednn *library,
				   const void *attr)
{
	int64_t count;
	int mask;
	const void *scales;
	if (!library->v2.primitive_attr_get_output_scales ||
	    library->v2.primitive_attr_get_output_scales(attr, &count, &mask, &scales))
		return;
	uint32_t first;
	memcpy(&first, scales, sizeof first);
	if (mask || first != ONEDNN_FLOAT_ONE)
		describe(out, "attr-oscale:%d ", mask);
}

struct rule_value onednn_attributes(const struct rule_call *call, int64_t operand)
{
	const void *attr = (const void *)operand;
	const struct onednn *library = onednn_of(call);
	struct description out = {0};
	if (!library)
		return UNKNOWN_VALUE;
	if (attr) {
		describe_modes(&out, library, attr);
		describe_output_scales(&out, library, attr);
		describe_post_ops(&out, library, attr);
	}
	return description_value(&out);
}

struct rule_value onednn_attr_of(const struct rule_call *call, int64_t operand)
{
	const struct onednn *library = onednn_of(call);
	const void *attr;
	if (!library || !library->primitive_desc_get_attr ||
	    library->primitive_desc_get_attr((const void *)operand, &attr))
		return UNKNOWN_VALUE;
	return KNOWN_VALUE((uintptr_t)attr);
}

struct rule_value onednn_is_any(const struct rule_call *call, int64_t operand)
{
	const struct onednn *library = onednn_of(call);
	if (!library)
		return UNKNOWN_VALUE;
	return KNOWN_VALUE(tensor_read(library, (const void *)operand).format == ONEDNN_FORMAT_ANY);
}

struct rule_value onednn_is_quantized(const struct rule_call *call, int64_t operand)
{
	const struct onednn_exec_arg *args =
		(const void *)state_rule_argument(POSITION_OF_ARGS, call).number;
	bool is_quantized = false;
	for (int64_t i = 0; args && i < operand; i++)
		is_quantized |= args[i].memory && (args[i].arg & ONEDNN_ARG_QUANTIZATION);
	return KNOWN_VALUE(is_quantized);
}
