/* cublasLtMatmul, whose shape is all in descriptors. See programs/cuda_lt_steps.c. */
#include "cuda_support.h"

#define MATMUL "cublasLtMatmul m=8 n=4 k=16 "
#define DEFAULTS \
	" transa=N transb=N batchcount=1 stridea=0 strided=0 ordera=CUBLASLT_ORDER_COL" \
	" orderb=CUBLASLT_ORDER_COL epilogue=CUBLASLT_EPILOGUE_DEFAULT" \
	" pointer_mode=CUBLASLT_POINTER_MODE_HOST"
#define AS_DESCRIBED \
	MATMUL "atype=CUDA_R_16F btype=CUDA_R_16BF ctype=CUDA_R_32F dtype=CUDA_R_8F_E4M3 lda=24" \
	       " ldb=32 ldc=40 ldd=48 computetype=CUBLAS_COMPUTE_32F scaletype=CUDA_R_32F" \
	       " alpha=1.5 beta=-2 stream=\"0x5100\"" DEFAULTS
#define ONCE "16 0x5100\n"

static cJSON *trace_matmuls(const char *words, const char *output)
{
	expect_output(on_standins("steps", formatted("start %s", words),
				  LIST("DIAGTRACE_INCLUDE=cublasLtMatmul")),
		      output);
	return read_calls("trace.bin");
}

Test(cuda_lt, a_plain_product)
{
	assert_calls(trace_cuda("lt_describe matmul lt_destroy", ONCE),
		     AS_DESCRIBED " @cuda/libcublasLt.so.13", "  " LT_LAUNCH);
}

Test(cuda_lt, attributes_are_followed)
{
	assert_calls(trace_matmuls("lt_describe lt_transa matmul lt_transb matmul lt_batch lt_bias"
				   " matmul lt_half matmul",
				   ONCE ONCE ONCE ONCE),
		     MATMUL "transa=T transb=N",
		     MATMUL "transa=T transb=T ldb=64 orderb=CUBLASLT_ORDER_ROW",
		     MATMUL "batchcount=5 stridea=5000000000 strideb=5000000001 stridec=5000000002"
			    " strided=5000000003 epilogue=CUBLASLT_EPILOGUE_RELU_BIAS",
		     MATMUL "scaletype=CUDA_R_16F alpha=1.5 beta=-0.25");
}

Test(cuda_lt, a_refused_attribute_is_not_read)
{
	assert_calls(trace_matmuls("lt_describe lt_set_badly matmul", ONCE), AS_DESCRIBED);
}

Test(cuda_lt, reused_addresses_start_afresh)
{
	assert_calls(trace_matmuls("lt_describe lt_transa lt_transb lt_batch lt_bias lt_scalars=1"
				   " lt_destroy lt_describe matmul",
				   ONCE),
		     AS_DESCRIBED);
}

Test(cuda_lt, scalars_are_read_only_on_the_host)
{
	assert_calls(
		trace_matmuls("lt_describe lt_scalars=4 matmul lt_scalars=1 matmul lt_scalars=2"
			      " matmul lt_scalars=3 matmul",
			      ONCE ONCE ONCE ONCE),
		MATMUL "pointer_mode=CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"
		       " alpha=null beta=-2",
		MATMUL "pointer_mode=CUBLASLT_POINTER_MODE_DEVICE alpha=null beta=null",
		MATMUL "pointer_mode=CUBLASLT_POINTER_MODE_DEVICE_VECTOR alpha=null beta=null",
		MATMUL "pointer_mode=CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO"
		       " alpha=null");
}

Test(cuda_lt, descriptors_in_the_programs_memory)
{
	assert_calls(trace_matmuls("lt_own_memory matmul lt_scalars=1 lt_copy matmul", ONCE ONCE),
		     MATMUL "atype=CUDA_R_64F computetype=CUBLAS_COMPUTE_64F alpha=0.1"
			    " beta=0.2" DEFAULTS,
		     "cublasLtMatmul m=8 n=4 k=null transa=null pointer_mode=null alpha=null"
		     " beta=null");
}

Test(cuda_lt, shape_rate_and_bench_line)
{
	trace_cuda_with(GPU_TIME, "lt_describe lt_batch matmul matmul", ONCE ONCE);

	const cJSON *shape = only_named(json_at(analyze_json("shapes", "trace.bin"), "shapes"),
					"cublasLtMatmul");
	const char *line = analyze("bench", "trace.bin").out;

	assert_number(shape, "calls", 2);
	cr_assert_float_eq(json_number(shape, "gflops"), 2.0 * 8 * 4 * 16 * 5 / 5000, 1e-3);
	assert_contains(line, "diag-bench cublasLtMatmul ");
	assert_contains(line, " --m 8 --n 4 --k 16 ");
	assert_contains(line, " --batchcount 5 ");
	assert_lacks(line, "0x");
}
