/* The bench lines of cuDNN's convolutions, for diag-bench and for MIOpenDriver. */
#include "cudnn_support.h"
#include "support/analyzer.h"

#include <unistd.h>

#define STEPS \
	"dgrad run wgrad run with_relu run uneven run matmul run last pointwise_filter_in_3d run " \
	"older describe forward"
#define SMALL "cudnnConvolutionForward --n 1 --c 4 --in_h 8 --in_w 8 --k 2 --fil_h 3 --fil_w 3"
#define DRIVER_FLAGS " -H 20 -W 30 -k 6 -y 3 -x 5 -p 1 -q 2 -u 2 -v 3 -l 1 -j 2 -m conv"

static struct outcome bench(const char *words, bool traced)
{
	const char *script = formatted("exec \"$0\" %s --lib \"$1\"", words);
	return run(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-bench"),
					device_standin()),
			   .env = LIST(driver_path()), .traced = traced));
}

Test(cudnn_replay, the_lines_of_a_trace_make_the_same_convolutions)
{
	trace_cudnn(STEPS);
	const char *lines = output_of("bench", "trace.bin");
	cr_assert_eq(count_occurrences(lines, "math_type,fused\n"), 1, "%s", lines);
	cr_assert_eq(count_occurrences(lines, "# no equivalent: cudnn_conv_fprop"), 1, "%s", lines);
	assert_contains(lines, "/libcudnn.so.9  #");
	write_text("lines.sh", lines);
	cr_assert(unlink(scratch_path("trace.bin")) == 0);

	struct outcome outcome = bench("-f lines.sh --iters 2 --warmup 1", true);
	cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
	const cJSON *calls = read_calls("trace.bin");
	static const char *const expected[] = {
		"cudnnConvolutionBackwardData c=8 group_count=2 "
		"algo=CUDNN_CONVOLUTION_BWD_DATA_ALGO_1"
		" datatype=CUDNN_DATA_HALF math_type=CUDNN_TENSOR_OP_MATH" WINDOW,
		"cudnnConvolutionBackwardFilter c=8 group_count=2 workspacesizeinbytes=2000" WINDOW,
		"cudnnConvolutionForward c=8 group_count=2" WINDOW,
		"cudnnConvolutionForward c=4 algo=CUDNN_CONVOLUTION_FWD_ALGO_GEMM" WINDOW,
		"cudnnConvolutionForward spatial_dim=3 in_d=3 in_layout=NHWC fil_layout=NHWC",
	};
	for (size_t i = 0; i < COUNT(expected); i++)
		assert_count(calls, expected[i], 3);
	cr_assert_eq(count_calls(calls, "cuMemFree*"), count_calls(calls, "cuMemAlloc*"));
}

Test(cudnn_replay, an_emitted_program_makes_the_same_call)
{
	const char *source = bench("cudnnConvolutionBackwardFilter --n 2 --c 4 --in_d 5 --in_h 8 "
				   "--in_w 9 --k 6 --fil_d 2 --fil_h 3 --fil_w 3 --pad_h 1 "
				   "--datatype CUDNN_DATA_BFLOAT16 --emit-c --iters 2",
				   false)
				     .out;
	write_text("cudnnConvolutionBackwardFilter.c", source);
	run_ok(COMMAND(.argv = LIST("sh", "-c", rest_of_line(source, "// Build "))));
	const char *preloads =
		formatted("LD_PRELOAD=%s:%s", build_path("libdiagtrace.so"), device_standin());
	assert_contains(run_ok(COMMAND(.argv = LIST(scratch_path("cudnnConvolutionBackwardFilter")),
				       .env = LIST(driver_path(), preloads)))
				.out,
			"seconds=0.000003000\n");
	assert_count(read_calls("trace.bin"),
		     "cudnnConvolutionBackwardFilter spatial_dim=3 out_d=4 out_h=8 out_w=9"
		     " datatype=CUDNN_DATA_BFLOAT16 algo=CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1",
		     2);
}

Test(cudnn_replay, what_cannot_run_says_why)
{
	static const char *const cases[][2] = {
		{"cudnnConvolutionForward --n 1 --c 4", "needs --in_h --in_w --k --fil_h --fil_w"},
		{SMALL " --in_layout strided", "only with NCHW or NHWC for in_layout"},
		{SMALL " --group_count 3", "a group_count that divides c"},
		{SMALL " --group_count 0", "a group_count that divides c"},
		{SMALL " --spatial_dim 4", "a spatial_dim of 2 or 3"},
		{SMALL " --in_d 4 --spatial_dim 2", "a depth only with a spatial_dim of 3"},
		{SMALL " --datatype CUDNN_DATA_INT8", "with this element type"},
		{SMALL " --n 5000000000", "impossible size"},
		{SMALL " --out_h 7", "gave CUDNN_STATUS_BAD_PARAM"},
	};
	for (size_t i = 0; i < COUNT(cases); i++) {
		struct outcome outcome = bench(cases[i][0], false);
		cr_assert_neq(outcome.status, 0, "%s", cases[i][0]);
		assert_contains(formatted("%s%s", outcome.out, outcome.err), cases[i][1]);
	}
}

Test(cudnn_replay, miopen_driver_accepts_the_lines)
{
	static const char *const expected[] = {
		"MIOpenDriver convfp16 -n 2 -c 8" DRIVER_FLAGS " -g 2 -F 1 ",
		"MIOpenDriver convfp16 -n 2 -c 8" DRIVER_FLAGS " -g 2 -F 2 ",
		"MIOpenDriver convfp16 -n 2 -c 8" DRIVER_FLAGS " -g 2 -F 4 ",
		"MIOpenDriver conv -n 2 -c 4" DRIVER_FLAGS " -g 1 -F 1 ",
		"--spatial_dim 3 --in_layout NDHWC --fil_layout NDHWC --out_layout NDHWC",
		"# no equivalent: cudnn_conv_fprop",
	};
	trace_cudnn(STEPS);
	const char *lines = output_of("bench", "--dialect", "rocm", "trace.bin");
	for (size_t i = 0; i < COUNT(expected); i++)
		assert_contains(lines, expected[i]);
	run_ok(COMMAND(.argv = LIST(require_command("python3", "python3"), "-B",
				    source_path("tests/clients/check_lines.py")),
		       .input = lines));
}
