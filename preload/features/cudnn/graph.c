#include "features/cudnn/graph.h"

#include "features/cudnn/cudnn_abi.h"
#include "features/cudnn/description.h"
#include "features/cudnn/tensor.h"
#include "writer/texts.h"

#define ATTENTION_RANK 4
#define FORWARD_PRODUCTS 2
#define BACKWARD_PRODUCTS 5

/* cudnn.def has these numbers too. */
enum mask {
	MASK_NONE,
	MASK_CAUSAL,
	MASK_OTHER
};

/* What a graph is made of. */
struct census {
	uint64_t main; /* its last convolution, product, attention or normalisation */
	int main_count;
	int products;
	int comparisons;
	int indices;
	bool has_unknown;
	bool has_softmax;
	bool has_other_mask; /* it is more than a comparison of the row with the column */
};

static void count_pointwise(struct census *census, uint64_t operation)
{
	int64_t mode = kept_or(operation, KEPT_MODE, -1);
	bool compares = mode >= POINTWISE_CMP_EQ && mode <= POINTWISE_CMP_LE;
	bool moves_index = (mode == POINTWISE_ADD || mode == POINTWISE_SUB) &&
			   kept_or(operation, KEPT_TYPE, -1) == DATA_INT32;
	census->has_unknown |= mode < 0;
	census->has_softmax |= mode == POINTWISE_EXP;
	census->comparisons += compares;
	census->indices += mode == POINTWISE_GEN_INDEX;
	census->has_other_mask |= moves_index || (compares && mode != POINTWISE_CMP_GE);
}

static void count_operation(struct census *census, uint64_t operation)
{
	census->has_other_mask |= kept_or(operation, KEPT_IS_MASKED, 0);
	switch (kind_of(operation)) {
	case BACKEND_OPERATION_MATMUL_DESCRIPTOR:
		census->products++;
		/* fall through */
	case BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR:
	case BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR:
	case BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR:
	case BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR:
	case BACKEND_OPERATION_NORM_BACKWARD_DESCRIPTOR:
	case BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR:
	case BACKEND_OPERATION_SDPA_BWD_DESCRIPTOR:
		census->main = operation;
		census->main_count++;
		break;
	case BACKEND_OPERATION_POINTWISE_DESCRIPTOR:
		count_pointwise(census, operation);
		break;
	case BACKEND_OPERATION_SOFTMAX_DESCRIPTOR:
		census->has_softmax = true;
		break;
	case BACKEND_OPERATION_DIAGONAL_BAND_MASK_DESCRIPTOR:
		census->has_other_mask = true;
		break;
	default:
		census->has_unknown |= kind_of(operation) < 0;
	}
}

/* The three names are of the depth, the height and the width. A problem with fewer axes gets `flat`
 * for its depth, and then for its width. */
static void add_spatial(struct graph_text *text, const char *const names[MOST_SPATIAL_AXES],
			const int64_t *values, int64_t count, int64_t flat)
{
	int first = count < MOST_SPATIAL_AXES;
	for (int i = 0; i < MOST_SPATIAL_AXES; i++)
		graph_text_add(text, names[i],
			       i >= first && i - first < count ? values[i - first] : flat);
}

#define AXES(prefix) ((const char *const[]){prefix "_d", prefix "_h", prefix "_w"})

static void add_window(struct graph_text *text, const char *const names[MOST_SPATIAL_AXES],
		       uint64_t window, unsigned first, int64_t flat)
{
	int64_t values[MOST_SPATIAL_AXES];
	for (unsigned i = 0; i < MOST_SPATIAL_AXES; i++)
		values[i] = kept_or(window, first + i, flat);
	add_spatial(text, names, values, kept_or(window, KEPT_RANK, 0), flat);
}

/* The tensors may have an axis for the groups. Without one, the filter's channels tell how many
 * there are. */
static bool describe_convolution(struct graph_text *text, const char *function, uint64_t operation)
{
	uint64_t window = operation + OPERAND_CONVOLUTION;
	int64_t axes = kept_or(window, KEPT_RANK, 0);
	struct cudnn_tensor x = operand_of(operation, OPERAND_X);
	struct cudnn_tensor w = operand_of(operation, OPERAND_W);
	struct cudnn_tensor y = operand_of(operation, OPERAND_Y);
	if (kind_of(window) < 0 || axes < 1 || axes > MOST_SPATIAL_AXES || w.rank != x.rank ||
	    y.rank != x.rank)
		return false;
	if (x.rank == axes + 3) {
		merge_axes(&x, 1);
		merge_axes(&w, 0);
		merge_axes(&y, 1);
	}
	if (x.rank != axes + 2 || w.lengths[1] < 1)
		return false;
	graph_text_start(text, function);
	graph_text_add(text, "datatype", !w.is_virtual ? w.type : !x.is_virtual ? x.type : y.type);
	graph_text_add(text, "spatial_dim", axes == MOST_SPATIAL_AXES ? axes : 2);
	graph_text_add(text, "n", x.lengths[0]);
	graph_text_add(text, "c", x.lengths[1]);
	add_spatial(text, AXES("in"), x.lengths + 2, axes, 1);
	graph_text_add(text, "in_layout", layout_of(&x));
	graph_text_add(text, "k", w.lengths[0]);
	add_spatial(text, AXES("fil"), w.lengths + 2, axes, 1);
	graph_text_add(text, "fil_layout", layout_of(&w));
	add_spatial(text, AXES("out"), y.lengths + 2, axes, 1);
	graph_text_add(text, "out_layout", layout_of(&y));
	add_window(text, AXES("pad"), window, KEPT_PADS, 0);
	add_window(text, AXES("stride"), window, KEPT_FILTER_STRIDES, 1);
	add_window(text, AXES("dilation"), window, KEPT_DILATIONS, 1);
	graph_text_add(text, "mode", kept_or(window, KEPT_MODE, 0));
	graph_text_add(text, "group_count", x.lengths[1] / w.lengths[1]);
	graph_text_add(text, "computetype", kept_or(window, KEPT_TYPE, 0));
	return true;
}

/* cuDNN's matrices are row-major, so T means that the columns are contiguous. */
static char transposition(const struct cudnn_tensor *matrix)
{
	return matrix->strides[matrix->rank - 1] == 1 ? 'N' : 'T';
}

static bool describe_product(struct graph_text *text, uint64_t operation)
{
	struct cudnn_tensor a = operand_of(operation, OPERAND_A);
	struct cudnn_tensor b = operand_of(operation, OPERAND_B);
	struct cudnn_tensor c = operand_of(operation, OPERAND_C);
	if (a.rank < 2 || b.rank < 2 || c.rank < 2)
		return false;
	int64_t batch = 1;
	for (int i = 0; i < c.rank - 2; i++)
		batch = times(batch, c.lengths[i]);
	graph_text_start(text, "cudnn_matmul");
	graph_text_add(text, "m", c.lengths[c.rank - 2]);
	graph_text_add(text, "n", c.lengths[c.rank - 1]);
	graph_text_add(text, "k", a.lengths[a.rank - 1]);
	graph_text_add(text, "batchcount", batch);
	graph_text_add(text, "atype", a.type);
	graph_text_add(text, "btype", b.type);
	graph_text_add(text, "ctype", c.type);
	graph_text_add(text, "transa", transposition(&a));
	graph_text_add(text, "transb", transposition(&b));
	graph_text_add(text, "varying", kept_or(operation, KEPT_IS_MASKED, 0));
	return true;
}

static bool describe_norm(struct graph_text *text, uint64_t operation, bool is_forward)
{
	struct cudnn_tensor x = operand_of(operation, OPERAND_X);
	struct cudnn_tensor scale = operand_of(operation, OPERAND_SCALE);
	graph_text_start(text, is_forward ? "cudnn_norm" : "cudnn_norm_backward");
	graph_text_add(text, "mode", kept_or(operation, KEPT_MODE, 0));
	if (is_forward)
		graph_text_add(text, "phase", kept_or(operation, KEPT_PHASE, 0));
	graph_text_add(text, "datatype", x.type);
	graph_text_add_list(text, "dims", x.lengths, x.rank);
	graph_text_add_list(text, "scale_dims", scale.lengths, scale.rank);
	return x.rank > 0;
}

/* Each tensor has the axes batch, head, position and feature. */
struct attention {
	struct cudnn_tensor q, k, v;
	bool is_forward;
	bool is_paged; /* the keys are in blocks, and the tensor does not tell their number */
};

static enum mask mask_of(const struct census *census)
{
	if (census->has_other_mask)
		return MASK_OTHER;
	if (census->comparisons == 0)
		return MASK_NONE;
	return census->comparisons == 1 && census->indices == 2 ? MASK_CAUSAL : MASK_OTHER;
}

static bool describe_attention(struct graph_text *text, const struct attention *attention,
			       const struct census *census)
{
	const int64_t *q = attention->q.lengths;
	if (attention->q.rank != ATTENTION_RANK || attention->k.rank != ATTENTION_RANK ||
	    attention->v.rank != ATTENTION_RANK)
		return false;
	graph_text_start(text, attention->is_forward ? "cudnn_sdpa" : "cudnn_sdpa_backward");
	graph_text_add(text, "datatype", attention->q.type);
	graph_text_add(text, "batch", q[0]);
	graph_text_add(text, "heads", q[1]);
	graph_text_add(text, "kv_heads", attention->k.lengths[1]);
	graph_text_add(text, "seq_q", q[2]);
	if (!attention->is_paged)
		graph_text_add(text, "seq_kv", attention->k.lengths[2]);
	graph_text_add(text, "head_dim", q[3]);
	graph_text_add(text, "v_dim", attention->v.lengths[3]);
	graph_text_add(text, "mask", mask_of(census));
	return true;
}

static struct cudnn_tensor transposed(struct cudnn_tensor tensor)
{
	int64_t rows = tensor.lengths[2];
	tensor.lengths[2] = tensor.lengths[3];
	tensor.lengths[3] = rows;
	return tensor;
}

/* Attention that is spelt out as products and a softmax. A product that starts from a tensor in
 * memory is Q by K transposed, or in the backward pass dO by V transposed, which cudnn-frontend
 * lists second. In the forward pass the other product is by V. */
static bool find_attention(struct graph graph, struct attention *attention)
{
	for (int64_t i = 0; i < graph.count; i++) {
		uint64_t operation = graph.operations[i];
		if (kind_of(operation) != BACKEND_OPERATION_MATMUL_DESCRIPTOR)
			continue;
		struct cudnn_tensor a = operand_of(operation, OPERAND_A);
		struct cudnn_tensor b = operand_of(operation, OPERAND_B);
		if (!a.is_virtual && attention->q.rank == 0) {
			attention->q = a;
			attention->k = transposed(b);
		} else if (attention->is_forward) {
			attention->v = b;
		} else if (!a.is_virtual) {
			attention->v = transposed(b);
		}
	}
	return attention->k.lengths[2] == attention->v.lengths[2];
}

static bool describe_main(struct graph_text *text, const struct census *census)
{
	uint64_t operation = census->main;
	int64_t kind = kind_of(operation);
	switch (kind) {
	case BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR:
		return describe_convolution(text, "cudnn_conv_fprop", operation);
	case BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR:
		return describe_convolution(text, "cudnn_conv_dgrad", operation);
	case BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR:
		return describe_convolution(text, "cudnn_conv_wgrad", operation);
	case BACKEND_OPERATION_MATMUL_DESCRIPTOR:
		return describe_product(text, operation);
	default:
		return describe_norm(text, operation,
				     kind == BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR);
	}
}

static bool describe_work(struct graph_text *text, struct graph graph, const struct census *census)
{
	uint64_t operation = census->main;
	int64_t kind = kind_of(operation);
	if (census->main_count != 1) {
		struct attention attention = {.is_forward = census->products == FORWARD_PRODUCTS};
		return census->has_softmax && census->products == census->main_count &&
		       (attention.is_forward || census->products == BACKWARD_PRODUCTS) &&
		       find_attention(graph, &attention) &&
		       describe_attention(text, &attention, census);
	}
	if (kind == BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR ||
	    kind == BACKEND_OPERATION_SDPA_BWD_DESCRIPTOR) {
		struct attention attention = {operand_of(operation, OPERAND_Q),
					      operand_of(operation, OPERAND_K),
					      operand_of(operation, OPERAND_V),
					      kind == BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
					      kept_or(operation, KEPT_IS_PAGED, 0)};
		return describe_attention(text, &attention, census);
	}
	if (!describe_main(text, census))
		return false;
	graph_text_add(text, "fused", graph.count - 1);
	return true;
}

struct rule_value describe_graph(struct graph graph)
{
	struct census census = {0};
	struct graph_text text;
	for (int64_t i = 0; i < graph.count; i++)
		count_operation(&census, graph.operations[i]);
	if (census.has_unknown)
		return UNKNOWN_VALUE;
	if (!describe_work(&text, graph, &census)) {
		graph_text_start(&text, "cudnn_graph");
		graph_text_add(&text, "operations", graph.count);
	}
	struct text *kept =
		text.length < sizeof text.bytes ? text_keep(text.bytes, text.length) : NULL;
	return kept ? KNOWN_VALUE((uintptr_t)kept) : UNKNOWN_VALUE;
}
