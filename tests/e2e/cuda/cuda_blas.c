/* cuBLAS's and cuSOLVER's calls: their forms, nesting, scalars, shapes and bench lines. */
#include "cuda_support.h"

#include <string.h>

#define PRODUCT " transa=N transb=T m=2 n=3 ldc=7"
#define EX "cublasGemmEx transa=T m=8 n=4 k=16 lda=16 ldb=20 ldc=12 "
#define EX_OUTPUT "12 99\n12 99\n12 99\n12 99\n12 99\n12 99\n12 99\n12 99\n"

Test(cuda_blas, each_form_of_a_name)
{
	assert_calls(
		trace_cuda("gemm=4 gemm_64 gemm_legacy scale_legacy", "12\n3\n20\n3 0.5,-2 2\n"),
		"cublasDgemm .symbol=cublasDgemm_v2 k=4 alpha=1.5 lda=5 ldb=6 beta=0"
		" .result=CUBLAS_STATUS_SUCCESS" PRODUCT CUBLAS,
		"  " BLAS_LAUNCH DRIVER,
		"cublasDgemm .symbol=cublasDgemm_v2_64 k=1 alpha=1.5 lda=5000000000"
		" ldb=6000000000" PRODUCT,
		"  " BLAS_LAUNCH,
		"cublasDgemm .symbol=cublasDgemm k=4 alpha=2.5 beta=0 .handle=null" PRODUCT,
		"  " BLAS_LAUNCH, "cublasZscal n=3 alpha=[0.5,-2] incx=2");
}

Test(cuda_blas, a_solver_nests_products_and_launches)
{
	assert_calls(trace_cuda("getrf", "2 3 4\n"),
		     "cusolverDnDgetrf m=3 n=3 lda=4 .result=CUSOLVER_STATUS_SUCCESS"
		     " @cuda/libcusolver.so.12",
		     "  " SOLVER_LAUNCH,
		     "  cublasDgemm .symbol=cublasDgemm_v2_64 m=2 n=2 k=1 alpha=-1 beta=1",
		     "    " BLAS_LAUNCH, "  " SOLVER_LAUNCH,
		     "  cublasDgemm m=1 n=1 k=1 alpha=null beta=null", "    " BLAS_LAUNCH,
		     "  " SOLVER_LAUNCH);
}

Test(cuda_blas, getters_come_in_by_a_glob)
{
	assert_calls(trace_cuda_with("DIAGTRACE_INCLUDE=cuda,cublas,cuKernelGet*,cublasSetStream*",
				     "stream gemm=1", "3\n"),
		     "cublasSetStream streamid=\"0x5100\"", "cublasDgemm stream=\"0x5100\"",
		     "  cuKernelGetAttribute attrib=CU_FUNC_ATTRIBUTE_NUM_REGS",
		     "  cuKernelGetAttribute attrib=CU_FUNC_ATTRIBUTE_PTX_VERSION",
		     "  cuLaunchKernel");
}

Test(cuda_blas, launches_move_up_when_their_caller_is_excluded)
{
	assert_calls(trace_cuda_with("DIAGTRACE_EXCLUDE=cublas", "gemm=1 lt_describe matmul",
				     "3\n16 0x5100\n"),
		     BLAS_LAUNCH, LT_LAUNCH);
}

Test(cuda_blas, failed_calls)
{
	assert_calls(trace_cuda("gemm_badly", "7 1\n"),
		     "cublasDgemm alpha=null beta=null .result=CUBLAS_STATUS_INVALID_VALUE",
		     "cublasDgemm alpha=null beta=null .result=CUBLAS_STATUS_NOT_INITIALIZED");
}

Test(cuda_blas, gemm_ex_scalars_have_the_compute_type)
{
	assert_calls(trace_cuda_with("DIAGTRACE_LEVELS=1", "gemm_ex", EX_OUTPUT),
		     EX "computetype=CUBLAS_COMPUTE_16F atype=CUDA_R_16F alpha=1.5 beta=-0.25"
			" algo=CUBLAS_GEMM_DEFAULT_TENSOR_OP",
		     EX "computetype=CUBLAS_COMPUTE_32F atype=CUDA_R_16F alpha=2.5 beta=-0.5",
		     EX "computetype=CUBLAS_COMPUTE_32F_FAST_16F alpha=3.5 beta=1",
		     EX "computetype=CUBLAS_COMPUTE_64F alpha=0.1 beta=1e100",
		     EX "computetype=CUBLAS_COMPUTE_32I ctype=CUDA_R_32I alpha=-7 beta=9",
		     EX "atype=CUDA_R_8I ctype=CUDA_R_32F alpha=4.5 beta=2",
		     EX "ctype=CUDA_C_32F alpha=[1,-2] beta=[3,4]",
		     EX "ctype=CUDA_C_64F alpha=[0.1,6] beta=[-7,8]");
}

Test(cuda_blas, gemm_ex_scalars_on_the_device)
{
	assert_calls(trace_cuda_with("DIAGTRACE_LEVELS=1", "scalars=device gemm_ex", EX_OUTPUT),
		     EX "alpha=null beta=null x8");
}

Test(cuda_blas, a_result_is_read_only_on_the_host)
{
	assert_calls(trace_cuda_with("DIAGTRACE_LEVELS=1", "dot scalars=device dot", "10\n10\n"),
		     "cublasDdot n=5 result=10", "cublasDdot n=5 result=null");
}

static double calls_with(const cJSON *rows, const char *key, const char *value)
{
	const cJSON *row;
	double calls = 0;

	cJSON_ArrayForEach(row, rows)
		if (strcmp(json_string(row, formatted("args.%s", key)), value) == 0)
			calls += json_number(row, "calls");
	return calls;
}

Test(cuda_blas, shapes_differ_by_mode_but_not_by_stream_or_handle)
{
	trace_cuda("gemm=1 stream gemm=1 swap gemm=1 tf32 gemm=1 scalars=device gemm=1",
		   "3\n3\n3\n3\n6\n");

	const cJSON *shapes =
		json_at(analyze_json("shapes", "--select", "cublasDgemm", "trace.bin"), "shapes");

	cr_assert(cJSON_GetArraySize(shapes) == 3, "%s", cJSON_Print(shapes));
	cr_assert(calls_with(shapes, "math_mode", "CUBLAS_DEFAULT_MATH") == 3);
	cr_assert(calls_with(shapes, "math_mode", "CUBLAS_TF32_TENSOR_OP_MATH") == 2);
	cr_assert(calls_with(shapes, "pointer_mode", "CUBLAS_POINTER_MODE_DEVICE") == 1);
}

Test(cuda_blas, bench_lines_are_for_calls_that_compute)
{
	trace_cuda("function=plain launch sync tf32 gemm=4 gemm=4 getrf_size getrf copy",
		   "0\n12\n12\n2\n2 3 4\nthere and back\n");

	const cJSON *lines = json_at(analyze_json("bench", "--levels", "1", "trace.bin"), "bench");
	const cJSON *gemm = only_named(lines, "cublasDgemm");

	cr_assert(cJSON_GetArraySize(lines) == 2, "%s", cJSON_Print(lines));
	assert_number(gemm, "calls", 2);
	assert_contains(json_string(gemm, "command"),
			"diag-bench cublasDgemm --transa N --transb T --m 2 --n 3 --k 4 --alpha 1.5"
			" --lda 5 --ldb 6 --beta 0 --ldc 7 ");
	assert_contains(json_string(gemm, "command"), " CUBLAS_TF32_TENSOR_OP_MATH");
	assert_lacks(json_string(gemm, "command"), "0x");
	assert_contains(json_string(only_named(lines, "cusolverDnDgetrf"), "command"),
			"diag-bench cusolverDnDgetrf --m 3 --n 3 --lda 4 ");
	assert_count(read_calls("trace.bin"), "cusolverDnDgetrf_bufferSize .query=true lwork=2", 1);
}

Test(cuda_blas, a_bench_line_does_not_invent_scalars)
{
	trace_cuda("scalars=device gemm=4", "24\n");

	const char *lines = analyze("bench", "trace.bin").out;

	assert_contains(lines, " CUBLAS_POINTER_MODE_DEVICE");
	assert_contains(lines, "unknown=alpha,beta");
	assert_lacks(lines, "--alpha");
}
