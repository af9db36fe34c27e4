/* What NVIDIA's headers cannot say: where a pointer points, what is hooked and what a call costs.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog_support.h"
#include "common/base/count.h"

Test(catalog_cuda, names_functions_as_documented)
{
	static const char *const cases[][2] = {
		{"cublasDgemm", "cublasDgemm"},
		{"cublasZgemm_v2_64", "cublasZgemm"},
		{"cublasIdamax_v2", "cublasIdamax"},
		{"cuMemcpyHtoD_v2_ptds", "cuMemcpyHtoD"},
		{"cuLaunchKernel_ptsz", "cuLaunchKernel"},
		{"cuCtxCreate_v4", "cuCtxCreate"},
		{"cublasLtMatmulDescInit_internal", "cublasLtMatmulDescInit"},
		{"cufftMakePlanMany64", "cufftMakePlanMany64"},
		{"cudnnSetRNNDescriptor_v8", "cudnnSetRNNDescriptor_v8"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_str_eq(catalog_text(find(cases[i][0])->name), cases[i][1]);
}

Test(catalog_cuda, says_where_pointers_point)
{
	static const struct {
		const char *symbol, *name;
		uint8_t type, passing, direction;
	} cases[] = {
		{"cublasDgemm", "alpha", CATALOG_F64, CATALOG_BY_VALUE, CATALOG_IN},
		{"cublasDgemm_v2", "alpha", CATALOG_F64, CATALOG_MAYBE_ON_DEVICE, CATALOG_IN},
		{"cublasZherk_v2", "beta", CATALOG_F64, CATALOG_MAYBE_ON_DEVICE, CATALOG_IN},
		{"cublasHgemm", "beta", CATALOG_SCALAR, CATALOG_MAYBE_ON_DEVICE, CATALOG_IN},
		{"cublasLtMatmul", "alpha", CATALOG_SCALAR, CATALOG_MAYBE_ON_DEVICE, CATALOG_IN},
		{"cublasSrot_v2", "c", CATALOG_F32, CATALOG_MAYBE_ON_DEVICE, CATALOG_IN},
		{"cublasSgemm_v2", "c", CATALOG_F32, CATALOG_ARRAY, CATALOG_INOUT},
		{"cublasIsamax_v2_64", "result", CATALOG_I64, CATALOG_MAYBE_ON_DEVICE, CATALOG_OUT},
		{"cublasCreate_v2", "handle", CATALOG_HANDLE, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"cufftPlan1d", "plan", CATALOG_HANDLE32, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"cusolverDnDgetrf", "devinfo", CATALOG_I32, CATALOG_ARRAY, CATALOG_OUT},
		{"cusolverDnDgetrf_bufferSize", "lwork", CATALOG_I32, CATALOG_BY_REFERENCE,
		 CATALOG_OUT},
		{"cusparseSbsrmv", "alpha", CATALOG_POINTER, CATALOG_BY_VALUE, CATALOG_IN},
		{"cuMemAlloc_v2", "dptr", CATALOG_ADDRESS, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"cuModuleGetFunction", "name", CATALOG_STRING, CATALOG_BY_REFERENCE, CATALOG_IN},
		{"cuModuleLoadData", "image", CATALOG_POINTER, CATALOG_BY_VALUE, CATALOG_IN},
		{"ncclCommInitAll", "comm", CATALOG_POINTER, CATALOG_BY_VALUE, CATALOG_IN},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		const struct catalog_function *function = find(cases[i].symbol);
		const struct catalog_arg *arg =
			&catalog_args_of(function)[position(function, cases[i].name)];

		cr_expect(arg->type == cases[i].type && arg->passing == cases[i].passing &&
				  arg->direction == cases[i].direction,
			  "%s of %s", cases[i].name, cases[i].symbol);
	}
}

/* Inputs, reals and the results of a computation may all be on the device. */
static bool is_surely_on_host(const struct catalog_function *function,
			      const struct catalog_arg *arg)
{
	if (arg->type == CATALOG_STRING)
		return true;
	if (arg->direction != CATALOG_OUT || !(function->flags & CATALOG_NO_BENCH))
		return false;
	if (arg->type >= CATALOG_F32 && arg->type <= CATALOG_C64)
		return strstr(catalog_text(function->symbol), "EventElapsedTime");
	return arg->type == CATALOG_ADDRESS || !strstr(catalog_text(arg->name), "info");
}

Test(catalog_cuda, never_follows_a_pointer_that_may_be_on_the_device)
{
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		const struct catalog_arg *args = catalog_args_of(function);

		if (!catalog_families[function->family].is_gpu)
			continue;
		for (size_t j = 0; j < function->arg_count; j++)
			if (args[j].passing == CATALOG_BY_REFERENCE)
				cr_expect(is_surely_on_host(function, &args[j]), "%s of %s",
					  catalog_text(args[j].name),
					  catalog_text(function->symbol));
	}
}

static void expect_flags(const char *symbols, unsigned flags)
{
	char *copy = strdup(symbols);

	for (char *rest = copy; rest;) {
		const char *symbol = strsep(&rest, " ");

		cr_expect_eq(find(symbol)->flags, flags, "%s", symbol);
	}
	free(copy);
}

Test(catalog_cuda, hooks_work_and_not_getters)
{
	expect_flags("cuKernelGetAttribute cuCtxPushCurrent_v2 cuGetProcAddress_v2 cudaGetDevice "
		     "cudaGetLastError cudaStreamIsCapturing cublasSetStream_v2 "
		     "cublasLtMatmulDescCreate cublasLtMatmulAlgoGetHeuristic cusolverDnSetStream "
		     "cusparseCreateCsr cudnnSetTensorNdDescriptor ncclGetErrorString",
		     CATALOG_OFF_BY_DEFAULT | CATALOG_NO_BENCH);
	expect_flags("cuStreamSynchronize cuCtxSynchronize_v2 cuEventSynchronize",
		     CATALOG_NO_BENCH | CATALOG_WAITS);
	expect_flags("cuMemcpyDtoH_v2 cuMemcpyHtoD_v2_ptds",
		     CATALOG_NO_BENCH | CATALOG_WAITS | CATALOG_DEVICE_WORK);
	expect_flags("cuInit cuMemAlloc_v2 cuModuleLoadData cudaLaunchKernel "
		     "cudaMemcpy cudaGraphInstantiate cublasCreate_v2 cublasGetMatrix "
		     "cublasSetVectorAsync_64 cublasLtDestroy cusolverDnCreate "
		     "cusolverDnDgetrf_bufferSize cusparseCreate cusparseSpMM cufftPlan1d "
		     "cudnnCreate cudnnSetTensor cudnnBackendExecute ncclAllReduce ncclGroupEnd",
		     CATALOG_NO_BENCH);
	expect_flags("cuLaunchKernel cuLaunchKernelEx_ptsz cuGraphLaunch cuMemcpyHtoDAsync_v2 "
		     "cuMemsetD8_v2_ptds",
		     CATALOG_NO_BENCH | CATALOG_DEVICE_WORK);
	expect_flags("cublasDgemm_v2 cublasSgetrsBatched cublasLtMatmul cusolverDnDgetrf "
		     "cusolverMgGetrf cusolverRfSetupDevice cufftExecC2C cunmqr",
		     0);
}

Test(catalog_cuda, marks_workspace_queries)
{
	const double values[CATALOG_MAX_ARGS] = {0};

	cr_expect_eq(catalog_evaluate(find("cusolverDnXgetrf_bufferSize")->query, values), 1);
	cr_expect_eq(catalog_evaluate(find("cusparseSpMV_bufferSize")->query, values), 1);
	cr_expect_eq(find("cusolverDnDgeqrf")->query, CATALOG_NO_EXPRESSION);
}

/* Of cudaDataType, 0 and 1 are real and 4 and 5 complex. Side 0 is left. */
Test(catalog_cuda, counts_flops)
{
	static const struct {
		const char *call;
		double flops;
	} cases[] = {
		{"cublasDgemm m=2 n=3 k=5", 60},
		{"cublasZgemm_v2_64 m=2 n=3 k=5", 240},
		{"cublasHgemmStridedBatched m=2 n=3 k=5 batchcount=7", 420},
		{"cublasCgemmBatched m=2 n=3 k=5 batchcount=7", 1680},
		{"cublasGemmEx m=2 n=3 k=5 atype=0", 60},
		{"cublasGemmStridedBatchedEx m=2 n=3 k=5 batchcount=7 atype=4", 1680},
		{"cublasDdot_v2 n=10", 20},
		{"cublasSgemv_v2 m=3 n=4", 24},
		{"cublasDsyrk_v2 n=4 k=3", 60},
		{"cublasDtrsm_v2 side=0 m=3 n=5", 45},
		{"cublasDtrsm_v2 side=1 m=3 n=5", 75},
		{"cublasDgetrsBatched n=3 nrhs=2 batchsize=10", 300},
		/* n^3/3 + n^2/2 + n/6, from LAPACK Working Note 41. */
		{"cusolverDnDpotrf n=6", 91},
		{"cusolverDnXpotrf n=6 datatypea=1", 91},
		{"cusolverDnXpotrf n=6 datatypea=5", 364},
		{"cusolverDnZpotrfBatched n=6 batchsize=2", 728},
		/* 2n^3/3 - n^2/2 + 5n/6 */
		{"cusolverDnSgetrf m=6 n=6", 131},
		{"cusolverDnDsyevd jobz=0 n=3", 36},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_float_eq(flops(call("%s", cases[i].call)), cases[i].flops, 1e-9, "%s: %g",
				   cases[i].call, flops(call("%s", cases[i].call)));
	cr_expect(isnan(flops(call("cublasGemmEx m=2 n=3 k=5"))));
}

Test(catalog_cuda, gives_each_library_one_family)
{
	static const char *const cases[][2] = {
		{"libcuda.so.1", "cuda"},
		{"libcudart.so.13", "cudart"},
		{"libcudart-d0da41ae.so.11.0", "cudart"},
		{"libcublas.so.12", "cublas"},
		{"libcublasLt.so.12", "cublaslt"},
		{"libcusolverMg.so.11", "cusolver"},
		{"libcudnn_ops.so.9", "cudnn"},
		{"libnccl.so.2", "nccl"},
		{"libnccl-net.so", ""},
		{"libcusparseLt.so.0", ""},
		{"libcufftw.so.11", ""},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		for (uint32_t j = 0; j < catalog_family_count; j++) {
			const char *name = catalog_text(catalog_families[j].name);

			cr_expect_eq(is_served_by(&catalog_families[j], cases[i][0]),
				     strcmp(name, cases[i][1]) == 0, "%s as %s", cases[i][0], name);
		}
}

/* Kind 0 is c2c and 1 is r2c. Of these types, only 4 is complex. */
Test(catalog_cuda, counts_the_work_that_descriptors_give)
{
	cr_expect_eq(flops(call("cufftExecC2C n=1024 howmany=8 kind=0")), 409600);
	cr_expect_eq(flops(call("cufftXtExec n=512 howmany=1 kind=1")), 11520);
	cr_expect_eq(flops(call("cusparseSpMV nnz=6 valuetype=4")), 48);
	cr_expect_eq(flops(call("cusparseSpMM nnz=6 n=7 batchcount=3 valuetype=2")), 252);
	cr_expect_eq(flops(call("cusparseSDDMM nnz=6 k=9 batchcount=1 valuetype=0")), 108);
	cr_expect_eq(flops(call("cublasSgemmGroupedBatched multiply_adds=1350")), 2700);
	cr_expect(isnan(flops(call("cusparseSpGEMM_compute nnz=6 n=7 nnzb=8"))));
}
