/* The shapes of cuDNN's calls, on the real library. Each call fails for want of a device. */
#include "cudnn_support.h"
#include "support/analyzer.h"

#include <string.h>

#define GRAPH_WINDOW WINDOW " c=8 group_count=2 datatype=CUDNN_DATA_HALF"
#define CHANNELS_FIRST " in_layout=NCHW fil_layout=NCHW out_layout=NCHW"
#define CHANNELS_LAST " in_layout=NHWC fil_layout=NHWC out_layout=NHWC"
#define HEADS \
	" datatype=CUDNN_DATA_HALF batch=2 heads=8 kv_heads=4 seq_q=16 seq_kv=48 head_dim=32" \
	" v_dim=64"

static cJSON *computing_calls(const char *input)
{
	cJSON *calls = cJSON_CreateArray();
	const cJSON *all = read_own_calls(input);
	const cJSON *call;
	cJSON_ArrayForEach(call, all)
		if (strcmp(json_string(call, "name"), "cudnnBackendFinalize") != 0)
			cJSON_AddItemToArray(calls, cJSON_Duplicate(call, true));
	return calls;
}

static cJSON *calls_of(const char *words)
{
	trace_cudnn(words);
	return computing_calls("trace.bin");
}

Test(cudnn_shapes, our_numbers_are_the_headers)
{
	require_cuda_file("cudnn/steps");
	cr_assert_str_eq(run_ok(COMMAND(.argv = steps("cudnn/steps", "numbers"))).out, "same\n");
}

Test(cudnn_shapes, a_graphs_convolutions_outlive_their_descriptors)
{
	assert_calls(
		calls_of("fprop run dgrad run wgrad run last pointwise_filter_in_3d run"),
		"cudnn_conv_fprop .symbol=cudnnBackendExecute fused=0" GRAPH_WINDOW CHANNELS_FIRST
		" .result=CUDNN_STATUS_BAD_PARAM",
		"cudnn_conv_dgrad" GRAPH_WINDOW CHANNELS_FIRST,
		"cudnn_conv_wgrad" GRAPH_WINDOW CHANNELS_FIRST,
		"cudnn_conv_fprop spatial_dim=3 c=8 k=16 in_d=3 in_h=4 in_w=5 fil_d=1 out_d=3"
		" group_count=1" CHANNELS_LAST);
}

Test(cudnn_shapes, other_graphs)
{
	assert_calls(calls_of("group_axis run with_relu run matmul run norm run relu run"),
		     "cudnn_conv_fprop fused=0" GRAPH_WINDOW CHANNELS_FIRST,
		     "cudnn_conv_fprop fused=1" GRAPH_WINDOW,
		     "cudnn_matmul m=16 n=24 k=32 batchcount=3 atype=CUDNN_DATA_HALF transa=N"
		     " transb=N varying=0",
		     "cudnn_norm mode=CUDNN_RMS_NORM phase=CUDNN_NORM_FWD_INFERENCE"
		     " dims=[64,128,1,1] scale_dims=[1,128,1,1]",
		     "cudnn_graph operations=1");
}

Test(cudnn_shapes, attention_as_one_operation_or_as_products)
{
	assert_calls(calls_of("sdpa run scores values run scores mask values run "
			      "scores mask shift values run scores gradients run"),
		     "cudnn_sdpa mask=none x2" HEADS, "cudnn_sdpa mask=causal" HEADS,
		     "cudnn_sdpa mask=other" HEADS, "cudnn_sdpa_backward mask=none" HEADS);
}

Test(cudnn_shapes, a_plan_from_json_or_with_new_shapes_is_unknown)
{
	assert_calls(calls_of("matmul run from_json execute matmul run new_shapes execute"),
		     "cudnn_matmul", "cudnnBackendExecute operation=null", "cudnn_matmul",
		     "cudnnBackendExecute operation=null");
}

Test(cudnn_shapes, heuristics_pass_the_graph_to_the_configurations_that_they_fill)
{
	const char *preloads =
		formatted("LD_PRELOAD=%s:%s", build_path("libdiagtrace.so"), device_standin());
	run_ok(COMMAND(.argv = steps("cudnn/steps", "matmul run_by_heuristics"),
		       .env = LIST(preloads)));
	assert_calls(computing_calls("trace.bin"), "cudnn_matmul m=16 x2",
		     "cudnnBackendExecute operation=null");
}

Test(cudnn_shapes, summaries_and_reduced_traces_keep_a_graphs_shape)
{
	const char *words = "matmul run execute fprop run";
	require_cuda_file("cudnn/steps");
	run_ok(COMMAND(.argv = steps("cudnn/steps", words), .traced = true,
		       .env = LIST("DIAGTRACE_MODE=summary")));
	cr_assert_eq(own_calls("trace.bin", "cudnn_matmul"), 2);
	trace_cudnn(words);
	output_of("reduce", "-o", "reduced.bin", "trace.bin");
	cr_assert_eq(own_calls("reduced.bin", "cudnn_matmul"), 2);
	assert_contains(output_of("shapes", "reduced.bin"), "in_h=20 in_w=30");
}

Test(cudnn_shapes, older_descriptors_are_followed_as_they_change)
{
	assert_calls(
		calls_of("older describe forward backward refuse forward slice forward deepen "
			 "forward derive forward"),
		"cudnnConvolutionForward c=4 group_count=1 datatype=CUDNN_DATA_FLOAT"
		" math_type=CUDNN_DEFAULT_MATH" WINDOW CHANNELS_FIRST,
		"cudnnConvolutionBackwardData c=4" WINDOW CHANNELS_FIRST,
		"cudnnConvolutionBackwardFilter c=4" WINDOW CHANNELS_FIRST,
		"cudnnConvolutionForward c=4" WINDOW CHANNELS_FIRST,
		"cudnnConvolutionForward in_layout=strided" WINDOW,
		"cudnnConvolutionForward spatial_dim=3 n=3 c=8 in_d=5 in_h=6 in_w=7 k=10 fil_d=3"
		" fil_h=2 fil_w=1 out_d=3 out_h=5 out_w=7 pad_d=1 stride_d=2 group_count=2"
		" mode=CUDNN_CONVOLUTION math_type=CUDNN_TENSOR_OP_MATH" CHANNELS_LAST,
		"cudnnConvolutionForward n=null c=null k=10");
}

Test(cudnn_shapes, older_layers)
{
	assert_calls(calls_of("older describe layers"),
		     "cudnnPoolingForward in_w=30 win_h=3 win_w=4 pad_w=2 stride_h=5 stride_w=6",
		     "cudnnActivationForward c=4 in_w=30 mode=CUDNN_ACTIVATION_TANH",
		     "cudnnSoftmaxBackward c=6 in_h=10 in_w=9 algo=CUDNN_SOFTMAX_LOG",
		     "cudnnBatchNormalizationForwardTrainingEx n=2 c=4 in_h=20 in_layout=NCHW");
}

Test(cudnn_shapes, plain_words)
{
	static const char *const words[] = {
		"cudnn_conv_wgrad 2x8x20x30, 6 filters 3x5",
		"cudnnConvolutionForward 3x8x5x6x7, 10 filters 3x2x1",
		"product 16x32 by 32x24, batch of 3",
		"attention 2x8x16x32, 48 keys",
		"cudnn_norm 64x128x1x1",
		"cudnnBatchNormalizationForwardTrainingEx 2x4x20x30",
		"cudnnPoolingForward 2x4x20x30, window 3x4",
	};
	trace_cudnn("wgrad run matmul run sdpa run norm run "
		    "older describe layers deepen forward");
	const char *lines = output_of("lines", "trace.bin");
	for (size_t i = 0; i < COUNT(words); i++)
		assert_contains(lines, words[i]);
}
