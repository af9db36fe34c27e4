#include "common/base/count.h"
#include "features/onednn/builtins.h"
#include "features/onednn/tensor.h"

#include <inttypes.h>
#include <string.h>

/* What an operation has beside its tensors. An array that it lacks is NULL. */
struct parameters {
	int algorithm;
	int axis; /* or -1 */
	uint32_t alpha;
	uint32_t beta;
	const int64_t *strides;
	const int64_t *dilations;
	const int64_t *padding;
	const int64_t *kernel;
};

struct primitive {
	const struct onednn *library;
	const void *descriptor;
	const char *kind;
	struct parameters parameters;
	/* A backward pass has a gradient in place of some of these. */
	struct tensor src;
	struct tensor weights;
	struct tensor bias;
	struct tensor dst;
};

static bool ask(const struct primitive *primitive, enum onednn_query query, void *answer)
{
	return primitive->library->primitive_desc_query(primitive->descriptor, query, 0, answer) ==
	       0;
}

static struct tensor tensor_at(const struct primitive *primitive, enum onednn_query query,
			       int index)
{
	const struct onednn *library = primitive->library;
	return tensor_read(library,
			   library->primitive_desc_query_md(primitive->descriptor, query, index));
}

static struct tensor gradient_or_tensor(const struct primitive *primitive,
					enum onednn_query gradient, enum onednn_query query,
					int index)
{
	struct tensor tensor = tensor_at(primitive, gradient, index);
	return tensor.rank ? tensor : tensor_at(primitive, query, index);
}

/* Release 2 adds _v2 to some kinds. */
static bool is_kind(const struct primitive *primitive, const char *kind)
{
	size_t length = strlen(kind);
	return strncmp(primitive->kind, kind, length) == 0 &&
	       (!primitive->kind[length] || strcmp(primitive->kind + length, "_v2") == 0);
}

static bool has_filter(const struct primitive *primitive)
{
	return is_kind(primitive, "convolution") || is_kind(primitive, "deconvolution");
}

static void read_operation(const struct primitive *primitive, struct parameters *out)
{
	const void *operation = NULL;
	if (!ask(primitive, QUERY_OP_D, (void *)&operation) || !operation)
		return;
	if (has_filter(primitive)) {
		const struct onednn2_convolution_desc *convolution = operation;
		out->algorithm = convolution->alg_kind;
		out->strides = convolution->strides;
		out->dilations = convolution->dilates;
		out->padding = convolution->padding[0];
	} else if (is_kind(primitive, "pooling")) {
		const struct onednn2_pooling_desc *pooling = operation;
		out->algorithm = pooling->alg_kind;
		out->strides = pooling->strides;
		out->kernel = pooling->kernel;
		out->padding = pooling->padding[0];
		out->dilations = strstr(primitive->kind, "_v2") ? pooling->dilation : NULL;
	} else if (is_kind(primitive, "eltwise")) {
		const struct onednn2_eltwise_desc *eltwise = operation;
		out->algorithm = eltwise->alg_kind;
		out->alpha = eltwise->alpha;
		out->beta = eltwise->beta;
	} else if (is_kind(primitive, "binary") || is_kind(primitive, "reduction")) {
		out->algorithm = ((const struct onednn2_binary_desc *)operation)->alg_kind;
	}
}

/* A query that does not apply to the kind leaves its answer alone. */
static void ask_parameters(const struct primitive *primitive, struct parameters *out)
{
	ask(primitive, QUERY_ALG_KIND, &out->algorithm);
	ask(primitive, QUERY_AXIS, &out->axis);
	ask(primitive, QUERY_ALPHA, &out->alpha);
	ask(primitive, QUERY_BETA, &out->beta);
	ask(primitive, QUERY_STRIDES, (void *)&out->strides);
	ask(primitive, QUERY_DILATIONS, (void *)&out->dilations);
	ask(primitive, QUERY_PADDING_L, (void *)&out->padding);
	ask(primitive, QUERY_KERNEL, (void *)&out->kernel);
}

static int source_count(const struct primitive *primitive)
{
	int count = is_kind(primitive, "binary") ? 2 : 1;
	if (is_kind(primitive, "sum") || is_kind(primitive, "concat"))
		ask(primitive, QUERY_NUM_OF_INPUTS, &count);
	return count;
}

static void describe_tensors(struct description *out, const struct primitive *primitive)
{
	const struct onednn *library = primitive->library;
	if (is_kind(primitive, "eltwise") || is_kind(primitive, "batch_normalization")) {
		struct tensor data = tensor_at(primitive, QUERY_SRC_MD, 0);
		struct tensor gradient = tensor_at(primitive, QUERY_DIFF_SRC_MD, 0);
		data = data.rank ? data : tensor_at(primitive, QUERY_DST_MD, 0);
		describe_tensor(out, library, "data", &data);
		describe_tensor(out, library, "diff", &gradient);
		return;
	}
	describe_tensor(out, library, "src", &primitive->src);
	for (int i = 1; i < source_count(primitive); i++) {
		struct tensor source = tensor_at(primitive, QUERY_SRC_MD, i);
		describe_tensor(out, library, "src", &source);
	}
	describe_tensor(out, library, "wei", &primitive->weights);
	describe_tensor(out, library, "bia", &primitive->bias);
	if (is_kind(primitive, "matmul") && primitive->bias.rank)
		describe(out, "_mask%u", tensor_mask(&primitive->bias));
	describe_tensor(out, library, "dst", &primitive->dst);
	if (is_kind(primitive, "pooling")) {
		struct tensor workspace = tensor_at(primitive, QUERY_WORKSPACE_MD, 0);
		describe_tensor(out, library, "ws", &workspace);
	}
}

static void describe_parameters(struct description *out, const struct primitive *primitive)
{
	const struct parameters *parameters = &primitive->parameters;
	if (parameters->algorithm)
		describe(out, "alg:%s", primitive->library->alg_kind2str(parameters->algorithm));
	if (is_kind(primitive, "eltwise")) {
		describe_float(out, " alpha:", parameters->alpha);
		describe_float(out, " beta:", parameters->beta);
	}
	if (parameters->axis >= 0)
		describe(out, " axis:%d", parameters->axis);
}

/* The letter of a spatial dimension: depth, height or width. */
static char letter_of(const struct tensor *tensor, int dim)
{
	return "whd"[tensor->rank - 1 - dim];
}

static void describe_window(struct description *out, const struct primitive *primitive,
			    const int64_t *kernel)
{
	const struct parameters *parameters = &primitive->parameters;
	for (int i = 0; i + 2 < primitive->src.rank; i++) {
		const int64_t sizes[] = {primitive->src.dims[i + 2],
					 primitive->dst.dims[i + 2],
					 kernel[i],
					 parameters->strides[i],
					 parameters->dilations ? parameters->dilations[i] : 0,
					 parameters->padding[i]};
		for (size_t j = 0; j < COUNT(sizes); j++)
			describe(out, "%s%c%c%" PRId64, j ? "" : "_", "ioksdp"[j],
				 letter_of(&primitive->src, i + 2), sizes[j]);
	}
}

static void describe_convolution(struct description *out, const struct primitive *primitive)
{
	const struct tensor *weights = &primitive->weights;
	int has_groups = weights->rank > primitive->src.rank;
	if (has_groups)
		describe(out, "g%" PRId64, weights->dims[0]);
	describe(out, "mb%" PRId64 "_ic%" PRId64 "oc%" PRId64, primitive->src.dims[0],
		 primitive->src.dims[1], primitive->dst.dims[1]);
	describe_window(out, primitive, weights->dims + 2 + has_groups);
}

static void describe_images(struct description *out, const struct tensor *src, bool with_extent)
{
	describe(out, "mb%" PRId64 "ic%" PRId64, src->dims[0], src->dims[1]);
	for (int i = 2; with_extent && i < src->rank; i++)
		describe(out, "i%c%" PRId64, letter_of(src, i), src->dims[i]);
}

static void describe_operands(struct description *out, const struct primitive *primitive)
{
	describe_sizes(out, "", primitive->src.dims, primitive->src.rank);
	for (int i = 1; !is_kind(primitive, "sum") && i < source_count(primitive); i++) {
		struct tensor source = tensor_at(primitive, QUERY_SRC_MD, i);
		describe_sizes(out, ":", source.dims, source.rank);
	}
	describe_sizes(out, ":", primitive->weights.dims, primitive->weights.rank);
	if (is_kind(primitive, "reduction") || is_kind(primitive, "resampling") ||
	    (is_kind(primitive, "matmul") && primitive->library->release == 2))
		describe_sizes(out, ":", primitive->dst.dims, primitive->dst.rank);
}

static void describe_problem(struct description *out, const struct primitive *primitive)
{
	const struct parameters *parameters = &primitive->parameters;
	const struct tensor *src = &primitive->src;
	bool has_images = src->rank >= 2 && src->rank <= 5 && primitive->dst.rank >= 2;
	bool has_window = has_images && parameters->strides && parameters->padding;
	if (has_window && has_filter(primitive) && primitive->weights.rank) {
		describe_convolution(out, primitive);
	} else if (has_window && parameters->kernel) {
		describe_images(out, src, false);
		describe_window(out, primitive, parameters->kernel);
	} else if (has_images && is_kind(primitive, "inner_product")) {
		describe_images(out, src, true);
		describe(out, "oc%" PRId64, primitive->dst.dims[1]);
	} else if (has_images && is_kind(primitive, "batch_normalization")) {
		describe_images(out, src, true);
	} else {
		describe_operands(out, primitive);
	}
}

static void read_primitive(struct primitive *primitive)
{
	primitive->src = gradient_or_tensor(primitive, QUERY_DIFF_SRC_MD, QUERY_SRC_MD, 0);
	primitive->dst = gradient_or_tensor(primitive, QUERY_DIFF_DST_MD, QUERY_DST_MD, 0);
	if (has_filter(primitive) || is_kind(primitive, "inner_product") ||
	    is_kind(primitive, "matmul") || is_kind(primitive, "prelu") ||
	    is_kind(primitive, "rnn")) {
		primitive->weights =
			gradient_or_tensor(primitive, QUERY_DIFF_WEIGHTS_MD, QUERY_WEIGHTS_MD, 0);
		if (!is_kind(primitive, "rnn"))
			primitive->bias = gradient_or_tensor(primitive, QUERY_DIFF_WEIGHTS_MD,
							     QUERY_WEIGHTS_MD, 1);
	}
	if (primitive->library->release == 2)
		read_operation(primitive, &primitive->parameters);
	else
		ask_parameters(primitive, &primitive->parameters);
}

struct rule_value onednn_description(const struct rule_call *call, int64_t operand)
{
	const struct onednn *library = onednn_of(call);
	struct primitive primitive = {
		.library = library, .descriptor = (const void *)operand, .parameters.axis = -1};
	void *engine;
	int engine_kind;
	int kind;
	int propagation = 0;
	const char *implementation;
	if (!library || !ask(&primitive, QUERY_ENGINE, (void *)&engine) ||
	    library->engine_get_kind(engine, &engine_kind) ||
	    !ask(&primitive, QUERY_PRIMITIVE_KIND, &kind) ||
	    !ask(&primitive, QUERY_IMPL_INFO, (void *)&implementation))
		return UNKNOWN_VALUE;
	ask(&primitive, QUERY_PROP_KIND, &propagation);
	primitive.kind = library->prim_kind2str(kind);
	read_primitive(&primitive);

	struct description out = {0};
	describe(&out, "%s,%s,%s,%s,", library->engine_kind2str(engine_kind), primitive.kind,
		 implementation, library->prop_kind2str(propagation));
	describe_tensors(&out, &primitive);
	describe(&out, ",");
	describe_parameters(&out, &primitive);
	describe(&out, ",");
	describe_problem(&out, &primitive);
	return description_value(&out);
}
