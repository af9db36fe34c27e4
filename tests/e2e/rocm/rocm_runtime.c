/* The real HSA and HIP, as far as they go without a device. */
#include <unistd.h>

#include "support/subjects.h"

static cJSON *trace(const char *words, const char *setting)
{
	require_system_file("libamdhip64.so", "libamdhip64-dev");
	require_system_file("libhsa-runtime64.so", "libhsa-runtime-dev");
	if (access("/dev/kfd", F_OK) == 0)
		skip_as_expected(GPU_PRESENT, "these calls expect a machine with no AMD GPU");
	struct outcome outcome =
		run_both(COMMAND(.argv = steps("rocm-runtime", words), .env = LIST(setting)));

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	return read_calls("trace.bin");
}

#define OWN_CALLS "DIAGTRACE_LEVELS=1"

Test(rocm_runtime, hsa_before_it_is_started)
{
	assert_calls(trace("hsa-unopened", OWN_CALLS),
		     "hsa_signal_create @libhsa-runtime64.so initial_value=5 signal=null "
		     ".result=HSA_STATUS_ERROR_NOT_INITIALIZED",
		     "hsa_amd_memory_async_copy dst=\"0x1000\" dst_agent=\"0xa1\" "
		     "src_agent=\"0xa2\" size=4096 completion_signal=\"0x51\"",
		     "hsa_shut_down .result=HSA_STATUS_ERROR_NOT_INITIALIZED");
}

Test(rocm_runtime, hip_nests_hsa)
{
	assert_calls(trace("init", "DIAGTRACE_INCLUDE=hip,hsa"), "hipInit @libamdhip64.so flags=0",
		     "  hsa_init @libhsa-runtime64.so .result=HSA_STATUS_ERROR_OUT_OF_RESOURCES");
}

Test(rocm_runtime, getters_are_off_and_the_last_error_is_kept)
{
	assert_calls(trace("last-error", "DIAGTRACE_INCLUDE=hip"), "hipMemcpy");
}

Test(rocm_runtime, getters_by_name)
{
	assert_calls(trace("last-error", "DIAGTRACE_INCLUDE=hipGetDeviceCount"),
		     "hipGetDeviceCount count=null .result=hipErrorNoDevice");
}

Test(rocm_runtime, copies_have_direction_and_bytes)
{
	assert_calls(trace("copies", "DIAGTRACE_INCLUDE=hip"),
		     "hipMemcpy direction=hipMemcpyHostToDevice bytes=100",
		     "hipMemcpyAsync kind=hipMemcpyDefault direction=null bytes=200",
		     "hipMemcpyDtoH direction=hipMemcpyDeviceToHost bytes=300",
		     "hipMemcpy2D direction=hipMemcpyDeviceToHost bytes=600",
		     "hipMemcpy3D direction=hipMemcpyDeviceToDevice bytes=240",
		     "hipMemcpy3D direction=null bytes=null", "hipMemcpyParam2D bytes=168");
}

Test(rocm_runtime, launches_have_grid_and_block)
{
	assert_calls(trace("launches", "DIAGTRACE_INCLUDE=hip"),
		     "hipLaunchKernel kernel=null griddimx=1 griddimy=2 griddimz=3 blockdimx=4 "
		     "blockdimy=5 blockdimz=6 sharedmembytes=7",
		     "hipLaunchCooperativeKernel griddimx=7 griddimy=6 griddimz=5 blockdimx=4 "
		     "blockdimy=3 blockdimz=2 sharedmembytes=1",
		     "hipModuleLaunchKernel griddimx=8 griddimy=9 griddimz=10 blockdimx=11 "
		     "blockdimy=12 blockdimz=13 sharedmembytes=14");
}
