/* The tracer loaded by dlopen, as in a notebook, before or after the program starts the driver. */
#include "cuda_support.h"

/* The steps hold one %s, for the step that loads the tracer. */
static struct outcome load_late(const char *words)
{
	const char *load = formatted("cupti_through=%s", build_path("libdiagtrace.so"));

	return run_ok(on_standins("steps", formatted(words, load), LIST(GPU_TIME)));
}

Test(cuda_late, even_the_first_kernel_has_its_name_and_time)
{
	assert_lacks(load_late("start %s gemm").err, "diagtrace:");
	assert_calls(read_calls("trace.bin"), "cublasDgemm .device_ns=2000",
		     "  " BLAS_LAUNCH " .device_ns=2000");
	assert_string(analyze_json("sysinfo", "trace.bin"), "cuda.devices.0.name", "Stand-in H100");
}

Test(cuda_late, waits_for_the_program_to_start_the_driver)
{
	const char *errors = load_late("%s start gemm").err;

	assert_lacks(errors, "CUPTI before cuInit");
	assert_calls(calls_after_start("trace.bin"), "cublasDgemm .device_ns=2000",
		     "  " BLAS_LAUNCH " .device_ns=2000");
}

Test(cuda_late, leaves_a_capture_valid_and_counts_the_rest_of_it)
{
	const char *out =
		load_late("start stream capture %s gemm end_capture replay=3 capture_mode").out;

	assert_contains(out, "captured 0\n");
	assert_contains(out, "mode 0\n");
	assert_number(top_node("trace.bin", "cublasDgemm"), "calls", 3);
}
