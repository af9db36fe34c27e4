/* The driver's launches and copies. */
#include "cuda_support.h"

#include <signal.h>

#define GEOMETRY \
	" griddimx=2 griddimy=3 griddimz=4 blockdimx=5 blockdimy=6 blockdimz=7 sharedmembytes=8"

/* Every other test leans on these two. */
Test(cuda_standins, device_memory_faults)
{
	cr_assert(run(on_standins("steps", "start touch", NULL)).status == -SIGSEGV);
}

Test(cuda_standins, waiting_is_reported_and_breaks_a_capture)
{
	struct outcome outcome =
		run_ok(on_standins("steps", "start capture sync end_capture", NULL));

	cr_assert_str_eq(outcome.out, "900\ncaptured 901\n");
	assert_contains(outcome.err, "cuStreamSynchronize under capture");
}

Test(cuda_driver, the_preloads_own_declarations_match_the_headers)
{
	cr_assert_str_eq(run_ok(COMMAND(.argv = LIST(require_cuda_file("cuda/abi")))).out,
			 "compared\n");
}

Test(cuda_driver, launches_in_each_form)
{
	assert_calls(trace_cuda("function=plain launch launch_ptsz launch_ex sync", "0\n"),
		     "cuLaunchKernel .symbol=cuLaunchKernel kernel=plain hstream=\"0x5100\""
		     " .result=CUDA_SUCCESS" GEOMETRY DRIVER,
		     "cuLaunchKernel .symbol=cuLaunchKernel_ptsz kernel=plain" GEOMETRY,
		     "cuLaunchKernelEx kernel=plain griddimx=12 griddimy=13 griddimz=14"
		     " blockdimx=15 blockdimy=16 blockdimz=17 sharedmembytes=18 hstream=\"0x5100\"",
		     "cuStreamSynchronize hstream=\"0x5100\"");
}

/* The expected name is c++filt's. */
Test(cuda_driver, kernel_names_are_demangled)
{
	const char *name = "void app::scale<double, 4>(double*, int)";

	assert_string(trace_cuda("function=_ZN3app5scaleIdLi4EEEvPT_i launch", ""), "0.args.kernel",
		      name);
	assert_string(only_named(json_at(analyze_json("profile", "trace.bin"), "profile"),
				 "cuLaunchKernel"),
		      "kernel", name);
	assert_contains(analyze("profile", "--all", "trace.bin").out, "app::scale");
}

/* Each argument is a template of the one before it, twice. */
static const char *doubling_name(int doublings)
{
	const char *name = "_Z1f1AIiiE";
	for (int i = 0; i < doublings; i++) {
		int digit = i < 10 ? '0' + i : 'A' + i - 10;
		name = formatted("%sS_IS%c_S%c_E", name, digit, digit);
	}
	return name;
}

Test(cuda_driver, a_kernel_name_that_stands_for_too_much_stays_mangled)
{
	assert_string(trace_cuda(formatted("compile=%s launch", doubling_name(1)), ""),
		      "1.args.kernel", "f(A<int, int>, A<A<int, int>, A<int, int> >)");
	assert_string(trace_cuda(formatted("compile=%s launch", doubling_name(12)), ""),
		      "1.args.kernel", doubling_name(12));

	expect_output(
		on_standins("steps", formatted("start compile=%s launch", doubling_name(35)), NULL),
		"");
	struct outcome terabyte = analyze("calls", "--format", "json", "trace.bin");
	cr_assert_eq(terabyte.status, 0);
	assert_contains(terabyte.out, doubling_name(35));
	assert_contains(terabyte.err, "stay mangled");
}

/* The demangler searches all 2^35 leaves of this type for a parameter pack before it prints any of
 * them, so a limit on its output would not stop it. */
Test(cuda_driver, a_kernel_name_that_takes_too_long_to_search_stays_mangled)
{
	const char *arguments = "ii";
	for (int i = 0; i < 35; i++)
		arguments = formatted("S_I%sES%c_", arguments, i < 10 ? '0' + i : 'A' + i - 10);
	const char *name = formatted("_Z1fDp1AI%sE", arguments);

	expect_output(on_standins("steps", formatted("start compile=%s launch", name), NULL), "");
	struct outcome calls = analyze("calls", "--format", "json", "trace.bin");
	cr_assert_eq(calls.status, 0);
	assert_contains(calls.out, name);
	assert_contains(calls.err, "stay mangled");
}

Test(cuda_driver, kernels_are_named_however_they_were_found)
{
	assert_calls(trace_cuda("first_function launch first_kernel launch kernel=long launch"
				" kernel=endless kernel_to_function launch_ex",
				""),
		     "cuLaunchKernel kernel=plain x2", "cuLaunchKernel kernel=long",
		     "cuLaunchKernelEx kernel=endless");
}

static void check_reuse(const char *first, const char *second)
{
	assert_calls(trace_cuda(formatted("%s launch replace_module %s launch", first, second), ""),
		     "cuLaunchKernel kernel=plain", "cuModuleUnload", "cuModuleLoadData",
		     "cuLaunchKernel kernel=other");
}

Test(cuda_driver, a_reused_address_takes_the_new_name)
{
	check_reuse("function=plain", "function=other");
}

Test(cuda_driver, a_reused_address_that_was_never_looked_up)
{
	check_reuse("first_function", "first_function");
}

Test(cuda_driver, a_name_ends_with_its_module)
{
	check_reuse("function=plain", "first_function");
}

/* A plan is a small integer, which must not be taken for the address of what else is kept. */
Test(cuda_driver, a_name_ends_with_its_module_though_an_fft_is_then_planned)
{
	const char *words =
		formatted("function=plain replace_module fft_plan=%s first_function launch",
			  require_cuda_file("cuda-shapes/standins/libcufft.so.12"));

	assert_calls(select_calls(trace_cuda(words, ""), "cuLaunchKernel"),
		     "cuLaunchKernel kernel=other");
}

Test(cuda_driver, null_arguments_reach_the_driver)
{
	assert_calls(
		trace_cuda("function=plain launch_badly", "400 1\n"),
		"cuLaunchKernel kernel=null .result=CUDA_ERROR_INVALID_HANDLE",
		"cuLaunchKernelEx griddimx=null hstream=null .result=CUDA_ERROR_INVALID_VALUE");
}

Test(cuda_driver, copies_have_a_direction_and_a_size)
{
	assert_calls(
		trace_cuda("copy", "there and back\n"), "cuMemsetD8Async n=512",
		"cuMemcpyHtoD direction=cudaMemcpyHostToDevice bytes=16 dstdevice=\"0x200000000\"",
		"cuMemcpyDtoDAsync direction=cudaMemcpyDeviceToDevice bytes=32",
		"cuMemcpyPeerAsync direction=cudaMemcpyDeviceToDevice bytes=64",
		"cuMemcpy direction=null bytes=128",
		"cuMemcpyDtoH direction=cudaMemcpyDeviceToHost bytes=256");
}

Test(cuda_driver, structs_by_value_arrive_whole)
{
	assert_calls(trace_cuda("structs",
				"0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmno"
				" 1\n96 1:5 7 0x5100\n"),
		     "cuIpcOpenMemHandle flags=1",
		     "cuMemPrefetchAsync count=96 flags=7 hstream=\"0x5100\"");
}
