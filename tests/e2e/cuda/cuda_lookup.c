/* The driver's and the libraries' ways of being found. */
#include "cuda_support.h"

#define OPEN_DRIVER "open=libcuda.so.1 dlsym=cuGetProcAddress_v2 adopt=2 "
#define INIT "query=2000:cuInit call "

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
	leave_out_of_quick_tier();
	if (!file_exists(program_path("cuda/libcudnn.so.9")))
		skip_without_cuda("the stand-in cuDNN was not built; it needs cudnn.h and CUDA 13");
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
