/* Launches, copies and the driver's ways of being found. */
#include "cuda_support.h"

#include <signal.h>

#define GEOMETRY \
	" griddimx=2 griddimy=3 griddimz=4 blockdimx=5 blockdimy=6 blockdimz=7 sharedmembytes=8"
#define OPEN_DRIVER "open=libcuda.so.1 dlsym=cuGetProcAddress_v2 adopt=2 "
#define INIT "query=2000:cuInit call "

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

static cJSON *trace_lookup(const char *words, const char *output, const char *setting)
{
	expect_output(on_standins("lookup", words, LIST(setting)), output);
	return read_calls("trace.bin");
}

Test(cuda_lookup, by_dlsym)
{
	assert_calls(trace_lookup("open=libcuda.so.1 dlsym=cuInit call dlsym=cuCtxSynchronize call",
				  "0\n0\n", NULL),
		     "cuInit flags=0" DRIVER, "cuCtxSynchronize" DRIVER);
}

Test(cuda_lookup, a_library_by_dlsym)
{
	assert_calls(trace_lookup("open=libcublas.so.13 dlsym=cublasCreate_v2 create", "0\n", NULL),
		     "cublasCreate" CUBLAS, "  cuInit" DRIVER, "  cuLibraryLoadData");
}

Test(cuda_lookup, the_version_and_the_flag_choose_the_symbol)
{
	assert_calls(
		trace_lookup(OPEN_DRIVER INIT
			     "query=2000:cuCtxSynchronize call query=13000:cuCtxSynchronize call"
			     " query=3020:cuMemcpyHtoD upload per_thread query=7000:cuMemcpyHtoD"
			     " upload query=7000:cuStreamSynchronize call",
			     "0\n0\n0\n0\n0\n0\n", NULL),
		"cuInit", "cuCtxSynchronize .symbol=cuCtxSynchronize",
		"cuCtxSynchronize .symbol=cuCtxSynchronize_v2",
		"cuMemcpyHtoD .symbol=cuMemcpyHtoD_v2 bytes=24",
		"cuMemcpyHtoD .symbol=cuMemcpyHtoD_v2_ptds bytes=24",
		"cuStreamSynchronize .symbol=cuStreamSynchronize_ptsz");
}

Test(cuda_lookup, through_the_answer_for_itself)
{
	assert_calls(trace_lookup(OPEN_DRIVER "query=12000:cuGetProcAddress adopt=2 " INIT
					      "query=11030:cuGetProcAddress adopt=1 " INIT,
				  "0\n0\n", NULL),
		     "cuInit x2");
}

Test(cuda_lookup, an_answer_equals_the_symbol)
{
	assert_calls(trace_lookup(OPEN_DRIVER "query=3020:cuMemAlloc compare=cuMemAlloc_v2"
					      " query=2000:cuDeviceGet compare=cuDeviceGet " INIT,
				  "same\nsame\n0\n", NULL),
		     "cuInit");
}

Test(cuda_lookup, other_answers_are_left_alone)
{
	assert_calls(trace_lookup(OPEN_DRIVER "query=0: query=13000:cuNothing query=1000:cuInit"
					      " query_badly query=4000:cuProfilerStop call " INIT,
				  "null 0 1\nnull 0 1\nnull 0 2\n1\n801\n0\n", NULL),
		     "cuInit");
}

Test(cuda_lookup, with_the_queries_themselves_filtered_out)
{
	assert_calls(trace_lookup(OPEN_DRIVER INIT "query=2000:cuCtxSynchronize call", "0\n0\n",
				  "DIAGTRACE_INCLUDE=cuCtxSync*"),
		     "cuCtxSynchronize");
}

Test(cuda_lookup, queries_can_be_recorded)
{
	assert_calls(trace_lookup(OPEN_DRIVER INIT, "0\n", "DIAGTRACE_INCLUDE=cuda,cuGetProc*"),
		     "cuGetProcAddress symbol=cuInit cudaversion=2000", "cuInit");
}

Test(cuda_lookup, a_forwarded_cudnn_call_counts_once)
{
	if (!file_exists(program_path("cuda/libcudnn.so.9")))
		skip_test("the stand-in cuDNN was not built; it needs cudnn.h and CUDA 13");
	trace_lookup("open=libcudnn.so.9 dlsym=cudnnCreate create dlsym=cudnnAddTensor add_tensor",
		     "0\n0\n", GPU_TIME);

	const cJSON *add = only_named(json_at(analyze_json("profile", "trace.bin"), "profile"),
				      "cudnnAddTensor");

	assert_number(add, "calls", 1);
	assert_number(add, "device_ns", 900);
	assert_string(add, "children.0.kernel", "dnn::add()");
	assert_count(read_calls("trace.bin"),
		     "cudnnAddTensor .handle=\"0xd100\" .result=CUDNN_STATUS_SUCCESS"
		     " @libcudnn_ops.so.9",
		     1);
}
