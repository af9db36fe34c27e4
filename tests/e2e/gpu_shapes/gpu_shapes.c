/* The shapes of narrow and grouped products, and of cuFFT's, cuSPARSE's and NCCL's calls. */
#include "cuda/cuda_support.h"

#include <string.h>

/* The scratch folder comes first, so its empty libcuda.so.1 hides any that the machine has. */
static struct outcome trace_on(const char *folder, const char *program, const char *words)
{
	const char *name = formatted("cuda-shapes/%s", program);

	require_cuda_file(name);
	write_text("libcuda.so.1", "");
	return run_ok(COMMAND(.argv = steps(name, words), .traced = true,
			      .env = LIST(formatted("LD_LIBRARY_PATH=%s:%s", scratch_folder(),
						    program_path(folder)))));
}

static cJSON *on_real(const char *program, const char *words)
{
	trace_on("cuda-real/lib", program, words);
	return read_own_calls("trace.bin");
}

static cJSON *on_standin(const char *program, const char *words, const char *pattern)
{
	trace_on("cuda-shapes/standins", program, words);
	return select_calls(read_calls("trace.bin"), pattern);
}

Test(gpu_shapes, narrow_products_follow_their_descriptor)
{
	const char *plain = "cublasLtMatmul m=128 n=64 k=256 atype=CUDA_R_8F_E4M3 scalea=SCALE_NONE"
			    " scaleb=SCALE_NONE scalec=SCALE_NONE scaled=SCALE_NONE fastaccum=0"
			    " scaleout=SCALE_NONE scaleaux=SCALE_NONE biastype=-1 auxtype=-1"
			    " smcounttarget=0 batchmode=CUBLASLT_BATCH_MODE_STRIDED";

	assert_calls(
		on_real("products", "narrow"), plain,
		"cublasLtMatmul scalea=SCALE_OUTER_VEC_32F scaleb=SCALE_BLK128x128_32F"
		" fastaccum=1 biastype=CUDA_R_16F smcounttarget=100 alpha=1"
		" batchmode=CUBLASLT_BATCH_MODE_POINTER_ARRAY",
		"cublasLtMatmul atype=CUDA_R_4F_E2M1 scalea=SCALE_VEC16_UE4M3 scaleb=SCALE_NONE"
		" scalec=SCALE_VEC32_UE8M0 scaled=SCALE_SCALAR_32F scaleout=SCALE_VEC16_UE4M3"
		" scaleaux=SCALE_VEC128_32F auxtype=CUDA_R_8F_E4M3",
		plain);
}

Test(gpu_shapes, grouped_products_keep_what_their_groups_share)
{
	assert_calls(on_real("products", "grouped"),
		     "cublasSgemmGroupedBatched transa=N transb=null m=null n=3 k=5 batchcount=5"
		     " multiply_adds=1350",
		     "cublasGemmGroupedBatchedEx m=8 n=4 k=6 batchcount=7 multiply_adds=1344",
		     "cublasDgemmGroupedBatched m=null batchcount=null multiply_adds=null");
}

Test(gpu_shapes, a_plan_is_carried_to_each_execution)
{
	assert_calls(
		on_standin("transforms", "simple advanced", "cufft*Exec*"),
		"cufftExecC2C n=[1024] howmany=8 kind=c2c inplace=0 direction=-1",
		"cufftExecC2C n=[1024] inplace=1 direction=1 stream=\"0x5100\"",
		"cufftExecC2C n=null howmany=null .result=CUFFT_INVALID_PLAN",
		"cufftExecD2Z n=[4,6,10] howmany=1 kind=r2c precision=double layout=contiguous",
		"cufftExecC2R n=[12,20] kind=c2r precision=single",
		"cufftExecZ2Z n=[6,10] howmany=3 layout=6:32:10x10:2:1*3:200:60",
		"cufftExecR2C n=[10] inplace=1 layout=contiguous",
		"cufftExecR2C n=[10] inplace=0 layout=10:1:1*5:12:6",
		"cufftExecC2C n=[96] howmany=2 layout=contiguous",
		"cufftXtExec n=[16,32] howmany=4 kind=r2c precision=half");
}

Test(gpu_shapes, a_plan_that_the_real_cufft_refuses_has_its_shape)
{
	assert_calls(on_real("transforms", "failing"), "cufftPlanMany n=[6,10] howmany=3 kind=r2c",
		     "cufftPlanMany rank=9 n=null", "cufftPlanMany rank=2 n=null");
}

Test(gpu_shapes, sparse_sizes_are_those_that_cusparse_gives)
{
	static const char *const formats[] = {
		"CSR valuetype=CUDA_R_32F indextype=CUSPARSE_INDEX_32I xtype=CUDA_R_16F",
		"CSC valuetype=CUDA_C_64F indextype=CUSPARSE_INDEX_64I ytype=CUDA_R_32F",
		"COO blocksize=1", "BSR blocksize=4", "SLICED_ELLPACK"};
	const char *sizes = trace_on("cuda-real/lib", "sparse", "formats").out;
	const cJSON *calls = read_own_calls("trace.bin");

	for (size_t i = 0; i < COUNT(formats); i++) {
		sizes = strstr(sizes, "cusparseSpMV rows");
		cr_assert_not_null(sizes);
		assert_count(calls,
			     formatted("%.*s format=CUSPARSE_FORMAT_%s", (int)strcspn(sizes, "\n"),
				       sizes, formats[i]),
			     1);
		sizes++;
	}
}

Test(gpu_shapes, sparse_products_follow_their_descriptors)
{
	assert_calls(
		on_real("sparse", "products"),
		"cusparseSpMM rows=40 cols=50 nnz=60 n=8 batchcount=1 orderb=CUSPARSE_ORDER_ROW",
		"cusparseSpMM nnz=60 batchcount=3", "cusparseSDDMM rows=40 cols=50 nnz=60 k=7",
		"cusparseSpMM format=CUSPARSE_FORMAT_BLOCKED_ELL nnz=240 blocksize=2");
}

Test(gpu_shapes, a_sparse_result_gets_the_nonzeros_that_the_library_counted)
{
	assert_calls(on_standin("sparse", "powers", "cusparseSpGEMM_compute"),
		     "cusparseSpGEMM_compute nnz=45 nnzb=45 n=30",
		     "cusparseSpGEMM_compute nnz=77 nnzb=45");
}

Test(gpu_shapes, a_communicator_has_its_size_however_it_was_made)
{
	assert_calls(
		on_standin(
			"collectives",
			"init=8 reduce split reduce destroy init_all reduce destroy init=5 reduce",
			"ncclAllReduce"),
		"ncclAllReduce bytes=2000 comm_size=8", "ncclAllReduce comm_size=4",
		"ncclAllReduce comm_size=3", "ncclAllReduce comm_size=5");
	assert_count(read_calls("trace.bin"), "ncclCommCount", 0);
}

Test(gpu_shapes, bytes_are_what_a_rank_gives)
{
	assert_calls(on_standin("collectives", "init=4 others", "nccl*"), "ncclCommInitRank",
		     "ncclReduceScatter bytes=320", "ncclAllGather bytes=12000000000",
		     "ncclSend bytes=7 comm_size=4");
}

Test(gpu_shapes, the_real_nccl_is_not_asked_about_a_null_communicator)
{
	assert_calls(on_real("collectives", "reduce"),
		     "ncclAllReduce bytes=2000 comm_size=null .result=ncclInvalidArgument");
}

static const char *lines_of(const char *folder, const char *program, const char *words)
{
	trace_on(folder, program, words);
	return analyze("lines", "trace.bin").out;
}

Test(gpu_shapes, have_plain_words)
{
	const char *text = lines_of("cuda-real/lib", "products", "narrow grouped");

	assert_contains(text, "product 128x256 by 256x64, FP");
	assert_contains(text, "grouped product 8x6 by 6x4");
	text = lines_of("cuda-real/lib", "sparse", "products");
	assert_contains(text, "sparse 40x50 by 8 columns, 60 nonzeros");
	assert_contains(text, "sampled product 40x7 by 7x50, 60 nonzeros");
	text = lines_of("cuda-shapes/standins", "transforms", "simple");
	assert_contains(text, "cufftExecC2C c2c FFT 1024, batch of 8");
	assert_contains(text, "planning r2c FFT 4x6x10");
	text = lines_of("cuda-shapes/standins", "collectives", "init=4 reduce others");
	assert_contains(text, "2000 bytes among 4 ranks");
	assert_contains(text, "7 bytes to rank 1");
}
