/* The toolkit's real libraries, as far as they go without a GPU. */
#include "cuda_support.h"

#include <unistd.h>

#define RUNTIME " @libcudart.so.13"

static const char *toolkit_file(const char *name)
{
	const char *path = formatted("%s/%s", require_cuda_file("cuda-real/lib"), name);

	if (!file_exists(path))
		skip_without_cuda("the CUDA toolkit has no %s", name);
	return path;
}

/* The scratch folder comes first, so its libcuda.so.1 hides any that the machine has. */
static struct command on_toolkit(const char *program, const char *words)
{
	const char *folders =
		formatted("LD_LIBRARY_PATH=%s:%s", scratch_folder(), toolkit_file("."));

	require_cuda_file(program);
	return COMMAND(.argv = steps(program, words), .env = EXTENDED(LIST(GPU_TIME), folders));
}

static void use_no_driver(void)
{
	write_text("libcuda.so.1", "");
}

static void use_driver(const char *path)
{
	cr_assert(symlink(path, scratch_path("libcuda.so.1")) == 0);
}

static void check_libraries(const char *error)
{
	expect_output(on_toolkit("cuda-real/libraries", "count allocate create"),
		      formatted("%s\n%s\n%s\nCUBLAS_STATUS_NOT_INITIALIZED\n"
				"CUBLAS_STATUS_NOT_INITIALIZED\n1\n",
				error, error, error));
	assert_calls(read_own_calls("trace.bin"),
		     formatted("cudaMalloc size=4096 .result=%s" RUNTIME, error),
		     "cublasCreate .result=CUBLAS_STATUS_NOT_INITIALIZED @libcublas.so.13",
		     "cublasLtCreate .result=CUBLAS_STATUS_NOT_INITIALIZED @libcublasLt.so.13",
		     "cusolverDnCreate .result=CUSOLVER_STATUS_NOT_INITIALIZED @libcusolver.so.12");
	cr_assert_str_eq(
		formatted("%s %s\n", version_of("libcublas.so"), version_of("libcusolver.so")),
		run_ok(on_toolkit("cuda-real/libraries", "versions")).out);
}

Test(cuda_real, libraries_with_no_driver)
{
	use_no_driver();
	check_libraries("cudaErrorInsufficientDriver");
}

Test(cuda_real, libraries_with_the_toolkits_stub)
{
	use_driver(toolkit_file("stubs/libcuda.so"));
	check_libraries("cudaErrorStubLibrary");
}

Test(cuda_real, the_stub_itself)
{
	use_driver(toolkit_file("stubs/libcuda.so"));
	expect_output(on_toolkit("cuda/lookup", "open=libcuda.so.1 dlsym=cuInit call"), "34\n");
	assert_calls(read_calls("trace.bin"), "cuInit .result=CUDA_ERROR_STUB_LIBRARY");
}

Test(cuda_real, the_launches_that_nvcc_compiles)
{
	use_no_driver();
	expect_output(on_toolkit("cuda-real/shared-runtime", "launch"),
		      "cudaErrorInsufficientDriver\ncudaErrorInsufficientDriver\n");
	assert_calls(
		read_calls("trace.bin"),
		"cudaLaunchKernel .symbol=__cudaLaunchKernel griddimx=2 griddimz=4 blockdimx=5 "
		"blockdimz=7 sharedmem=8 .result=cudaErrorInsufficientDriver" RUNTIME,
		"cudaLaunchKernel .symbol=__cudaLaunchKernel_ptsz griddimy=3 sharedmem=9");
	assert_contains(analyze("check", "trace.bin").out, "cudaErrorInsufficientDriver");
}

/* Its calls cannot be seen, but those that it makes of the driver can, so nothing is missed. */
Test(cuda_real, a_static_runtime_gets_no_warning)
{
	use_no_driver();
	expect_output(on_toolkit("cuda-real/static-runtime", "count"),
		      "cudaErrorInsufficientDriver\n");
	cr_assert_str_eq(list_folder("."), "libcuda.so.1");
}

/* The real runtime asks the stand-in driver for some 440 functions, calls cuInit through the
 * answer, and gives up for want of the driver's private tables. */
static cJSON *trace_runtime_on_standin(const char *program)
{
	struct command command = on_toolkit(program, "allocate");

	use_driver(require_cuda_file("cuda/libcuda.so.1"));
	command.env = EXTENDED(command.env, "DIAGTRACE_GPU_TIME=0");
	expect_output(command, "cudaErrorSymbolNotFound\ncudaErrorSymbolNotFound\n");
	return read_calls("trace.bin");
}

Test(cuda_real, the_shared_runtime_reaches_the_driver)
{
	assert_calls(trace_runtime_on_standin("cuda-real/shared-runtime"), "cudaMalloc" RUNTIME,
		     "  cuInit .result=CUDA_SUCCESS @libcuda.so.1");
}

Test(cuda_real, the_static_runtime_reaches_the_driver)
{
	assert_calls(trace_runtime_on_standin("cuda-real/static-runtime"),
		     "cuInit .result=CUDA_SUCCESS @libcuda.so.1");
}

Test(cuda_real, the_real_cupti_refuses_the_stand_in_driver)
{
	struct command command = on_toolkit("cuda/lookup", "open=libcuda.so.1 dlsym=cuInit call");

	toolkit_file("libcupti.so.13");
	use_driver(require_cuda_file("cuda/libcuda.so.1"));
	command.traced = true;

	struct outcome outcome = run_ok(command);

	cr_assert_str_eq(outcome.out, "0\n");
	cr_assert(count_occurrences(outcome.err, "diagtrace: ") == 1, "%s", outcome.err);
	assert_contains(outcome.err, "CUPTI could not start");
	assert_calls(read_calls("trace.bin"), "cuInit .result=CUDA_SUCCESS");
}

static void check_neighbour(const char *soname, const char *words, const char *output,
			    const char *call)
{
	use_no_driver();
	expect_output(
		on_toolkit("cuda/lookup", formatted("open=%s %s", toolkit_file(soname), words)),
		output);
	assert_calls(read_own_calls("trace.bin"), call);
}

Test(cuda_real, cusparse)
{
	check_neighbour("libcusparse.so", "dlsym=cusparseCreate create", "1\n",
			"cusparseCreate .result=CUSPARSE_STATUS_NOT_INITIALIZED");
}

Test(cuda_real, cufft)
{
	check_neighbour("libcufft.so", "dlsym=cufftDestroy call", "1\n",
			"cufftDestroy .result=CUFFT_INVALID_PLAN");
}

Test(cuda_real, cudnn)
{
	check_neighbour("libcudnn.so", "dlsym=cudnnCreate create", "1001\n",
			"cudnnCreate .result=CUDNN_STATUS_NOT_INITIALIZED");
}

Test(cuda_real, nccl)
{
	check_neighbour("libnccl.so", "dlsym=ncclAllReduce reduce", "4\n",
			"ncclAllReduce .result=ncclInvalidArgument");
}
