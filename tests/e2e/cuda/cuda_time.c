/* Device time. Each stand-in kernel has a fixed duration, given where it is defined. */
#include "cuda_support.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PLAIN "cuLaunchKernel kernel=plain"

static const cJSON *gemm_shape(void)
{
	return only_named(json_at(analyze_json("shapes", "trace.bin"), "shapes"), "cublasDgemm");
}

/* Runs cuda/steps with device time on, and expects one warning and no other change. */
static void expect_warning(const char *words, const char *const *settings, const char *output,
			   const char *warning)
{
	struct outcome outcome = run_both_with_messages(on_standins("steps", words, settings));

	cr_assert(outcome.status == 0, "status %d", outcome.status);
	cr_assert_str_eq(outcome.out, output);
	assert_one_warning(outcome, warning);
}

Test(cuda_time, goes_to_the_launch_and_its_callers)
{
	assert_calls(trace_cuda_with(GPU_TIME, "getrf", "2 3 4\n"),
		     "cusolverDnDgetrf .device_ns=6100", "  " SOLVER_LAUNCH " .device_ns=700",
		     "  cublasDgemm .device_ns=2000", "    " BLAS_LAUNCH " .device_ns=2000",
		     "  " SOLVER_LAUNCH " .device_ns=700", "  cublasDgemm .device_ns=2000",
		     "    " BLAS_LAUNCH " .device_ns=2000", "  " SOLVER_LAUNCH " .device_ns=700");

	const cJSON *getrf = top_node("trace.bin", "cusolverDnDgetrf");
	const cJSON *gemm = only_named(json_at(getrf, "children"), "cublasDgemm");

	assert_number(getrf, "device_ns", 3 * 700 + 2 * 2000);
	assert_number(only_named(json_at(getrf, "children"), "cuLaunchKernelEx"), "device_ns",
		      2100);
	assert_number(gemm, "device_ns", 4000);
	assert_number(gemm, "children.0.device_ns", 4000);
}

Test(cuda_time, of_copies_fills_and_each_form_of_launch)
{
	assert_calls(
		trace_cuda_with(GPU_TIME,
				"copy function=plain launch_ptsz launch_ex function=long launch",
				"there and back\n"),
		"cuMemsetD8Async .device_ns=512", "cuMemcpyHtoD .device_ns=16",
		"cuMemcpyDtoDAsync .device_ns=32", "cuMemcpyPeerAsync .device_ns=64",
		"cuMemcpy .device_ns=128", "cuMemcpyDtoH .device_ns=256",
		"cuLaunchKernel .device_ns=100", "cuLaunchKernelEx .device_ns=100",
		"cuLaunchKernel .device_ns=5000000000");
}

Test(cuda_time, stays_with_the_caller_of_a_launch_that_is_not_recorded)
{
	static const char *const settings[] = {"DIAGTRACE_LEVELS=1", "DIAGTRACE_INCLUDE=cusolver"};

	for (size_t i = 0; i < 2; i++) {
		expect_output(on_standins("steps", "start function=long launch getrf",
					  LIST(GPU_TIME, settings[i])),
			      "2 3 4\n");
		assert_number(top_node("trace.bin", "cusolverDnDgetrf"), "device_ns", 6100);
	}
}

Test(cuda_time, gives_the_rate_and_a_labelled_column)
{
	trace_cuda_with(GPU_TIME, "gemm=50 gemm=50", "150\n150\n");
	assert_number(gemm_shape(), "device_ns", 4000);
	cr_assert_float_eq(json_number(gemm_shape(), "gflops"), 2.0 * 2 * 3 * 50 / 2000, 1e-3);

	const char *report = analyze("trace.bin").out;

	assert_contains(report, " device ");
	assert_lacks(report, "DIAGTRACE_GPU_TIME=1 ");
}

Test(cuda_time, without_it_there_is_no_rate_and_a_note)
{
	trace_cuda("gemm=50 cupti_is_loaded", "150\nno CUPTI\n");
	assert_unknown(gemm_shape(), "gflops");
	assert_unknown(gemm_shape(), "device_ns");
	assert_unknown(top_node("trace.bin", "cublasDgemm"), "device_ns");
	assert_contains(analyze("trace.bin").out, "DIAGTRACE_GPU_TIME=1");
}

/* Some of the buffers come from CUPTI's own thread, while the program is still launching. */
Test(cuda_time, over_many_buffers)
{
	expect_output(on_standins("steps", "start function=plain launch=100000", LIST(GPU_TIME)),
		      "");
	assert_number(top_node("trace.bin", "cuLaunchKernel"), "calls", 100000);
	assert_number(top_node("trace.bin", "cuLaunchKernel"), "device_ns", 100000 * 100);
	assert_undamaged("trace.bin");
}

Test(cuda_time, a_graphs_work_goes_to_the_calls_that_were_captured)
{
	cJSON *calls = trace_cuda_with(GPU_TIME,
				       "stream capture gemm=4 first_function launch end_capture"
				       " replay replay product",
				       "0\ncaptured 0\n12\n");

	assert_calls(calls, "cuStreamBeginCapture", "cublasDgemm alpha=1.5", "  cuLaunchKernel",
		     PLAIN, "cuStreamEndCapture .result=CUDA_SUCCESS", "cuGraphInstantiate*",
		     "cuGraphLaunch x2");
	cr_assert(cJSON_IsTrue(json_at(calls, "1.captured")));
	cr_assert_null(json_find(calls, "1.device_ns"));
	cr_assert_null(json_find(calls, "6.device_ns"));
	assert_number(gemm_shape(), "device_ns", 2 * 2000);
}

Test(cuda_time, a_captured_call_does_not_raise_the_rate)
{
	trace_cuda_with(GPU_TIME, "stream gemm=50 capture gemm=50 end_capture",
			"150\n150\ncaptured 0\n");
	cr_assert_float_eq(json_number(gemm_shape(), "gflops"), 2.0 * 2 * 3 * 50 / 2000, 1e-3);
}

Test(cuda_time, exit_with_work_pending)
{
	cJSON *calls = trace_cuda_with(
		GPU_TIME, "function=plain launch function=endless launch gemm_at_exit exit",
		"27\n");

	assert_calls(calls, PLAIN " .device_ns=100", "cuLaunchKernel kernel=endless",
		     "cublasDgemm .device_ns=2000", "  " BLAS_LAUNCH);
	assert_unknown(calls, "1.device_ns");
}

/* A handler that was registered before cuInit runs after CUPTI's own. */
Test(cuda_time, a_call_after_cupti_has_shut_down)
{
	expect_output(on_standins("steps", "gemm_at_exit start gemm=1", LIST(GPU_TIME)), "3\n27\n");

	cJSON *calls = calls_after_start("trace.bin");

	assert_calls(calls, "cublasDgemm k=1 .device_ns=2000", "  " BLAS_LAUNCH, "cublasDgemm k=9",
		     "  " BLAS_LAUNCH);
	assert_unknown(calls, "2.device_ns");
}

Test(cuda_time, is_unknown_and_not_zero_when_a_kill_loses_it)
{
	struct outcome outcome = run_both(on_standins("steps", "start gemm=1 die", LIST(GPU_TIME)));
	cJSON *calls = calls_after_start("trace.bin");

	cr_assert(outcome.status == -SIGKILL);
	assert_calls(calls, "cublasDgemm", "  " BLAS_LAUNCH);
	assert_unknown(calls, "0.device_ns");
	assert_unknown(gemm_shape(), "gflops");
}

Test(cuda_time, dropped_records_are_reported_and_do_not_raise_the_rate)
{
	expect_warning("start gemm=50 gemm=50 gemm=50", LIST(GPU_TIME, "STANDIN_RECORD_LIMIT=1"),
		       "150\n150\n150\n", "dropped");
	cr_assert_float_eq(json_number(gemm_shape(), "gflops"), 2.0 * 2 * 3 * 50 / 2000, 1e-3);
}

Test(cuda_time, a_child_forked_after_initialisation_leaves_cupti_alone)
{
	assert_calls(
		trace_cuda_with(GPU_TIME, "function=plain launch fork init exit launch", "3\n"),
		PLAIN " .device_ns=100 x2");
	assert_calls(read_calls(only_file("trace.*.bin")),
		     "cuInit .result=CUDA_ERROR_NOT_INITIALIZED");
}

Test(cuda_time, a_child_forked_before_initialisation_has_its_own)
{
	expect_output(
		on_standins("steps", "fork start gemm=1 exit start gemm=2 gemm=2", LIST(GPU_TIME)),
		"3\n6\n6\n");
	assert_number(top_node("trace.bin", "cublasDgemm"), "device_ns", 2000);
	assert_number(top_node(only_file("trace.*.bin"), "cublasDgemm"), "device_ns", 4000);
	assert_number(top_node(".", "cublasDgemm"), "device_ns", 6000);
}

Test(cuda_time, a_program_that_does_not_initialise_the_driver)
{
	expect_output(on_standins("steps", "version cupti_is_loaded", LIST(GPU_TIME)),
		      "13020\nno CUPTI\n");
	cr_assert_str_empty(list_folder("."));
}

Test(cuda_time, a_program_whose_initialisation_fails)
{
	expect_output(on_standins("steps", "create cupti_is_loaded",
				  LIST(GPU_TIME, "STANDIN_NO_DEVICE=1")),
		      "1\nno CUPTI\n");
	assert_calls(read_calls("trace.bin"), "cublasCreate .result=CUBLAS_STATUS_NOT_INITIALIZED",
		     "  cuInit .result=CUDA_ERROR_NO_DEVICE");
}

static const char *hiding_cupti(void)
{
	return preloading(require_cuda_file("cuda/libhide-profiler.so"));
}

static void assert_host_times_only(void)
{
	assert_calls(calls_after_start("trace.bin"), "cublasDgemm", "  " BLAS_LAUNCH);
	assert_unknown(gemm_shape(), "device_ns");
	assert_unknown(gemm_shape(), "gflops");
}

Test(cuda_cupti, missing)
{
	expect_warning("start gemm=1", LIST(GPU_TIME, hiding_cupti()), "3\n", "CUPTI");
	assert_host_times_only();
}

static void check_found(const char *visible, const char *setting)
{
	expect_output(on_standins("steps", "start gemm=1",
				  LIST(GPU_TIME, hiding_cupti(),
				       formatted("STANDIN_VISIBLE_CUPTI=%s", visible), setting)),
		      "3\n");
	assert_number(gemm_shape(), "device_ns", 2000);
}

Test(cuda_cupti, found_on_the_loaders_path)
{
	make_folder("elsewhere");
	cr_assert(symlink(require_cuda_file("cuda/libcupti.so.13"),
			  scratch_path("elsewhere/libcupti.so.13")) == 0);
	check_found("[!/]*", formatted("LD_LIBRARY_PATH=elsewhere:%s", program_path("cuda")));
}

Test(cuda_cupti, found_beside_the_libraries)
{
	check_found("*/cuda/libcupti.so.13", NULL);
}

Test(cuda_cupti, found_in_the_toolkit)
{
	const char *standins = require_cuda_file("cuda");

	make_folder("extras");
	make_folder("extras/CUPTI");
	cr_assert(symlink(standins, scratch_path("extras/CUPTI/lib64")) == 0);
	check_found(formatted("%s/*", scratch_folder()),
		    formatted("CUDA_HOME=%s", scratch_folder()));
}

Test(cuda_cupti, held_by_another_tool)
{
	expect_warning("start gemm=1", LIST(GPU_TIME, "STANDIN_OTHER_TOOL=1"), "3\n", "CUPTI");
	assert_host_times_only();
}

Test(cuda_cupti, loaded_but_not_used_by_the_program)
{
	expect_output(on_standins("steps", "cupti_load start gemm=1", LIST(GPU_TIME)), "3\n");
	assert_number(gemm_shape(), "device_ns", 2000);
}

Test(cuda_cupti, claimed_before_initialisation)
{
	expect_warning("cupti_subscribe cupti_register cupti_enable start gemm=1 cupti_print",
		       LIST(GPU_TIME), "3\ncallbacks=1 records=1 ns=2000\n", "CUPTI");
	assert_host_times_only();
}

/* The program's profiler must get its own kernels, and neither our records nor our copies. */
static void check_claimed_later(const char *claim, int callbacks)
{
	expect_warning(
		formatted("start gemm=1 %s gemm=2 gemm=2 copy cupti_print", claim), LIST(GPU_TIME),
		formatted("3\n6\n6\nthere and back\ncallbacks=%d records=2 ns=4000\n", callbacks),
		"CUPTI");

	cJSON *products = select_calls(read_calls("trace.bin"), "cublasDgemm");

	assert_calls(products, "cublasDgemm k=1 .device_ns=2000", "cublasDgemm k=2 x2");
	assert_unknown(products, "1.device_ns");
}

Test(cuda_cupti, claimed_later_by_subscribing)
{
	check_claimed_later("cupti_subscribe cupti_register cupti_enable", 2);
}

Test(cuda_cupti, claimed_later_by_the_newer_subscription)
{
	check_claimed_later("cupti_subscribe=v2 cupti_register cupti_enable", 2);
}

Test(cuda_cupti, claimed_later_for_records_alone)
{
	check_claimed_later("cupti_register cupti_enable", 0);
}

Test(cuda_cupti, claimed_later_by_enabling_first)
{
	check_claimed_later("cupti_enable cupti_register", 0);
}

Test(cuda_cupti, claimed_later_by_configuring_first)
{
	check_claimed_later("cupti_configure cupti_register cupti_enable", 0);
}

Test(cuda_cupti, claimed_later_with_cuda_filtered_out)
{
	expect_warning(
		"start gemm=1 cupti_subscribe cupti_register cupti_enable gemm=1 cupti_print",
		LIST(GPU_TIME, "DIAGTRACE_INCLUDE=cublas"), "3\n3\ncallbacks=1 records=1 ns=2000\n",
		"CUPTI");
}

Test(cuda_cupti, the_programs_profiler_runs_beside_host_tracing)
{
	assert_calls(trace_cuda("cupti_subscribe cupti_register cupti_enable gemm=1 cupti_print",
				"3\ncallbacks=1 records=1 ns=2000\n"),
		     "cublasDgemm", "  " BLAS_LAUNCH);
}
