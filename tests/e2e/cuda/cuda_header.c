/* The trace's account of the GPU. */
#include "cuda_support.h"

Test(cuda_header, has_the_driver_devices_and_libraries)
{
	trace_cuda("gemm=1", "3\n");

	const cJSON *cuda = json_at(analyze_json("sysinfo", "trace.bin"), "cuda");
	const char *report = analyze("trace.bin").out;

	assert_string(cuda, "driver_version", "13.2");
	cr_assert(cJSON_Compare(json_at(cuda, "devices"),
				parse_json("[{\"name\": \"Stand-in H100\", \"compute_capability\":"
					   " \"9.0\", \"memory_bytes\": 85899345920},"
					   " {\"name\": \"Stand-in L4\", \"compute_capability\":"
					   " \"8.9\", \"memory_bytes\": 25769803776}]"),
				true),
		  "%s", cJSON_Print(cuda));
	cr_assert_str_eq(version_of("libcublas.so"), "13.7.5");
	cr_assert_str_eq(version_of("libcusolver.so"), "12.8.6");
	assert_contains(report, "Stand-in H100");
	assert_contains(report, "13.2");
}

Test(cuda_header, has_the_devices_when_the_driver_is_filtered_out)
{
	expect_output(on_standins("steps", "start gemm=1", LIST("DIAGTRACE_INCLUDE=cublasDgemm")),
		      "3\n");
	assert_string(analyze_json("sysinfo", "trace.bin"), "cuda.devices.1.name", "Stand-in L4");
}

Test(cuda_header, has_no_devices_when_initialisation_fails)
{
	expect_output(on_standins("steps", "init", LIST("STANDIN_NO_DEVICE=1")), "100\n");
	assert_unknown(analyze_json("sysinfo", "trace.bin"), "cuda.devices.0");
}
