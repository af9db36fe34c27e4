/* Runs primitives of oneDNN 2 or 3, and prints a sum of each result. It also holds the preload's
 * idea of the interface against the header. */
#include "features/onednn/onednn_abi.h"

#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAME(ours, theirs) _Static_assert((int64_t)(ours) == (int64_t)(theirs), #ours)
SAME(ONEDNN_MAX_NDIMS, DNNL_MAX_NDIMS);
SAME(ONEDNN_RUNTIME_VALUE, DNNL_RUNTIME_DIM_VAL);
SAME(ONEDNN_FORMAT_ANY, dnnl_format_kind_any);
SAME(ONEDNN_FORMAT_BLOCKED, dnnl_blocked);
SAME(ONEDNN_ARG_QUANTIZATION &DNNL_ARG_ATTR_ZERO_POINTS, DNNL_ARG_ATTR_ZERO_POINTS);
SAME(sizeof(struct onednn_exec_arg), sizeof(dnnl_exec_arg_t));
SAME(offsetof(dnnl_version_t, major), 0);
SAME(dnnl_scratchpad_mode_library | dnnl_fpmath_mode_strict, 0);
SAME(QUERY_ENGINE, dnnl_query_engine);
SAME(QUERY_PRIMITIVE_KIND, dnnl_query_primitive_kind);
SAME(QUERY_NUM_OF_INPUTS, dnnl_query_num_of_inputs_s32);
SAME(QUERY_IMPL_INFO, dnnl_query_impl_info_str);
SAME(QUERY_PROP_KIND, dnnl_query_prop_kind);
SAME(QUERY_SRC_MD, dnnl_query_src_md);
SAME(QUERY_DIFF_SRC_MD, dnnl_query_diff_src_md);
SAME(QUERY_WEIGHTS_MD, dnnl_query_weights_md);
SAME(QUERY_DIFF_WEIGHTS_MD, dnnl_query_diff_weights_md);
SAME(QUERY_DST_MD, dnnl_query_dst_md);
SAME(QUERY_DIFF_DST_MD, dnnl_query_diff_dst_md);
SAME(QUERY_WORKSPACE_MD, dnnl_query_workspace_md);

#if DNNL_VERSION_MAJOR == 2
#define SAME_PLACE(name, ours, theirs) \
	SAME(offsetof(struct onednn2_##name##_desc, ours), offsetof(dnnl_##name##_desc_t, theirs))
SAME(QUERY_OP_D, dnnl_query_op_d);
SAME(sizeof(struct onednn2_memory_desc), sizeof(dnnl_memory_desc_t));
SAME_PLACE(memory, data_type, data_type);
SAME_PLACE(memory, padded_dims, padded_dims);
SAME_PLACE(memory, offset0, offset0);
SAME_PLACE(memory, format_kind, format_kind);
SAME_PLACE(memory, strides, format_desc.blocking.strides);
SAME_PLACE(memory, inner_nblks, format_desc.blocking.inner_nblks);
SAME_PLACE(memory, inner_idxs, format_desc.blocking.inner_idxs);
SAME_PLACE(memory, extra_flags, extra.flags);
SAME_PLACE(convolution, dilates, dilates);
SAME_PLACE(convolution, padding, padding);
SAME_PLACE(pooling, kernel, kernel);
SAME_PLACE(pooling, padding, padding);
SAME_PLACE(eltwise, beta, beta);
SAME_PLACE(binary, alg_kind, alg_kind);
SAME(offsetof(struct onednn2_binary_desc, alg_kind), offsetof(dnnl_reduction_desc_t, alg_kind));
SAME(offsetof(struct onednn2_pooling_desc, dilation), offsetof(dnnl_pooling_v2_desc_t, dilation));

typedef const dnnl_memory_desc_t *layout;

/* Release 2 fills in a structure, and makes the descriptor from that. */
#define DESCRIBE(type, init, create, ...) \
	({ \
		dnnl_##type##_desc_t operation; \
		check(dnnl_##init##_desc_init(&operation, __VA_ARGS__)); \
		check(dnnl_primitive_desc_create(&descriptor, &operation, attr, engine, NULL)); \
	})
#define AND_IN_3(...)
#define APPEND_ELTWISE(list, ...) dnnl_post_ops_append_eltwise(list, 1, __VA_ARGS__)
#define APPEND_SUM(list, scale) dnnl_post_ops_append_sum(list, scale)
#else
SAME(ONEDNN_ARG_QUANTIZATION, DNNL_ARG_ATTR_SCALES | DNNL_ARG_ATTR_ZERO_POINTS);
SAME(dnnl_accumulation_mode_strict, 0);
SAME(QUERY_STRIDES, dnnl_query_strides);
SAME(QUERY_DILATIONS, dnnl_query_dilations);
SAME(QUERY_PADDING_L, dnnl_query_padding_l);
SAME(QUERY_ALG_KIND, dnnl_query_alg_kind);
SAME(QUERY_ALPHA, dnnl_query_alpha_f32);
SAME(QUERY_BETA, dnnl_query_beta_f32);
SAME(QUERY_AXIS, dnnl_query_axis_s32);
SAME(QUERY_KERNEL, dnnl_query_kernel);
SAME(QUERY_NDIMS, dnnl_query_ndims_s32);
SAME(QUERY_DIMS, dnnl_query_dims);
SAME(QUERY_DATA_TYPE, dnnl_query_data_type);
SAME(QUERY_SUBMEMORY_OFFSET, dnnl_query_submemory_offset_s64);
SAME(QUERY_PADDED_DIMS, dnnl_query_padded_dims);
SAME(QUERY_FORMAT_KIND, dnnl_query_format_kind);
SAME(QUERY_INNER_NBLKS, dnnl_query_inner_nblks_s32);
SAME(QUERY_INNER_BLKS, dnnl_query_inner_blks);
SAME(QUERY_INNER_IDXS, dnnl_query_inner_idxs);

typedef const_dnnl_memory_desc_t layout;

#define DESCRIBE(type, init, create, ...) \
	check(dnnl_##create##_primitive_desc_create(&descriptor, engine, __VA_ARGS__, attr))
#define AND_IN_3(...) , __VA_ARGS__
#define APPEND_ELTWISE(list, ...) dnnl_post_ops_append_eltwise(list, __VA_ARGS__)
#define APPEND_SUM(list, scale) dnnl_post_ops_append_sum(list, scale, 0, dnnl_data_type_undef)
#endif

#define DIMS(...) ((dnnl_dims_t){__VA_ARGS__})
#define TENSOR(tag, ...) \
	tensor(dnnl_f32, dnnl_##tag, DIMS(__VA_ARGS__), sizeof((int[]){__VA_ARGS__}) / sizeof(int))
#define ANY(...) TENSOR(format_tag_any, __VA_ARGS__)

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static dnnl_primitive_desc_t descriptor;
static dnnl_primitive_attr_t attr;

static void check(dnnl_status_t status)
{
	if (status != dnnl_success)
		abort();
}

static layout tensor(dnnl_data_type_t type, dnnl_format_tag_t tag, const dnnl_dims_t dims, int rank)
{
#if DNNL_VERSION_MAJOR == 2
	static dnnl_memory_desc_t all[64];
	static size_t count;
	dnnl_memory_desc_t *made = &all[count++];
	check(dnnl_memory_desc_init_by_tag(made, rank, dims, type, tag));
#else
	dnnl_memory_desc_t made;
	check(dnnl_memory_desc_create_with_tag(&made, rank, dims, type, tag));
#endif
	return made;
}

static size_t size_of(int arg)
{
	layout found = dnnl_primitive_desc_query_md(descriptor, dnnl_query_exec_arg_md, arg);
	return found ? dnnl_memory_desc_get_size(found) : 0;
}

/* Runs the latest descriptor. With a count of 0 it is run once without its operands, and fails. */
static void execute(int count)
{
	static const int numbers[] = {DNNL_ARG_DST,	 DNNL_ARG_SRC,	    DNNL_ARG_SRC_1,
				      DNNL_ARG_WEIGHTS,	 DNNL_ARG_BIAS,	    DNNL_ARG_DIFF_DST,
				      DNNL_ARG_DIFF_SRC, DNNL_ARG_WORKSPACE};
	dnnl_exec_arg_t args[8];
	int arg_count = 0;
	float *output = NULL;
	size_t output_count = 0;
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
		size_t length = size_of(numbers[i]) / sizeof(float);
		if (length == 0)
			continue;
		dnnl_memory_t memory;
		float *data;
		check(dnnl_memory_create(&memory,
					 dnnl_primitive_desc_query_md(
						 descriptor, dnnl_query_exec_arg_md, numbers[i]),
					 engine, DNNL_MEMORY_ALLOCATE));
		check(dnnl_memory_get_data_handle(memory, (void **)&data));
		for (size_t j = 0; j < length; j++)
			data[j] = (float)(j % 5);
		args[arg_count++] = (dnnl_exec_arg_t){numbers[i], memory};
		if (numbers[i] == DNNL_ARG_DST || numbers[i] == DNNL_ARG_DIFF_SRC) {
			output = data;
			output_count = length;
		}
	}
	dnnl_primitive_t primitive;
	check(dnnl_primitive_create(&primitive, descriptor));
	check(dnnl_primitive_desc_destroy(descriptor));
	if (count == 0)
		printf("status %d\n", dnnl_primitive_execute(primitive, stream, 0, args));
	for (int i = 0; i < count; i++)
		check(dnnl_primitive_execute(primitive, stream, arg_count, args));
	check(dnnl_stream_wait(stream));
	check(dnnl_primitive_destroy(primitive));
	double sum = 0;
	for (size_t i = 0; i < output_count; i++)
		sum += output[i];
	printf("sum %g\n", sum);
}

static void run_convolutions(void)
{
	DESCRIBE(convolution, dilated_convolution_forward, convolution_forward,
		 dnnl_forward_inference, dnnl_convolution_direct, ANY(2, 3, 13, 11),
		 ANY(20, 3, 3, 2), TENSOR(a, 20), ANY(2, 20, 7, 9), DIMS(2, 1), DIMS(0, 1),
		 DIMS(1, 0), DIMS(1, 0));
	execute(3);
	DESCRIBE(convolution, dilated_convolution_forward, convolution_forward,
		 dnnl_forward_training, dnnl_convolution_direct, TENSOR(acb, 1, 8, 10),
		 ANY(2, 6, 4, 3), NULL, TENSOR(acb, 1, 12, 8), DIMS(1), DIMS(0), DIMS(0), DIMS(0));
	execute(1);
}

static void run_other_kinds(void)
{
	layout image = TENSOR(abcd, 2, 16, 6, 6);
	DESCRIBE(inner_product, inner_product_forward, inner_product_forward,
		 dnnl_forward_inference, image, TENSOR(abcd, 5, 16, 6, 6), NULL, TENSOR(ab, 2, 5));
	execute(1);
	DESCRIBE(pooling_v2, pooling_v2_forward, pooling_forward, dnnl_forward_training,
		 dnnl_pooling_max, image, TENSOR(abcd, 2, 16, 3, 4), DIMS(2, 1), DIMS(2, 3),
		 DIMS(0, 0), DIMS(0, 0), DIMS(0, 0));
	execute(1);
	DESCRIBE(eltwise, eltwise_forward, eltwise_forward, dnnl_forward_inference,
		 dnnl_eltwise_relu, image AND_IN_3(image), 0.25F, 0);
	execute(2);
	DESCRIBE(binary, binary, binary, dnnl_binary_add, image, TENSOR(abcd, 1, 16, 1, 1), image);
	execute(1);
	check(dnnl_reorder_primitive_desc_create(&descriptor, image, engine,
						 TENSOR(aBcd8b, 2, 16, 6, 6), engine, NULL));
	execute(4);
}

static void run_products(int count)
{
	DESCRIBE(matmul, matmul, matmul, TENSOR(abc, 3, 4, 5), TENSOR(acb, 1, 5, 6),
		 TENSOR(abc, 1, 1, 6), TENSOR(abc, 3, 4, 6));
	execute(count);
	dnnl_post_ops_t list;
	check(dnnl_post_ops_create(&list));
	check(APPEND_SUM(list, 0.5F));
	check(APPEND_ELTWISE(list, dnnl_eltwise_linear, 2, -1.5F));
	check(dnnl_primitive_attr_create(&attr));
	check(dnnl_primitive_attr_set_post_ops(attr, list));
	DESCRIBE(matmul, matmul, matmul, TENSOR(ab, 7, 8), ANY(8, 9), NULL, TENSOR(ab, 7, 9));
	execute(1);
}

int main(int argc, char **argv)
{
	check(dnnl_engine_create(&engine, dnnl_cpu, 0));
	check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
	run_convolutions();
	run_other_kinds();
	run_products(argc > 1 && strcmp(argv[1], "fail") == 0 ? 0 : 5);
	return 0;
}
