/* A stand-in cuBLASLt, whose one kernel takes 5,000 ns. Descriptors are opaque, so it keeps
 * nothing in them that a tracer could read. */
#include <cublasLt.h>
#include <stdio.h>

#include "runtime.h"

#define MAX_DESCRIPTORS 16

static const struct kernel kernel = {"_ZN2lt6matmulEv", 5000, NULL, 0};

/* A new descriptor takes the first free slot, so a destroyed one's address is reused at once. */
static uint64_t is_taken[MAX_DESCRIPTORS];

static cublasStatus_t take(void **descriptor)
{
	for (size_t i = 0; i < MAX_DESCRIPTORS; i++) {
		if (!is_taken[i]) {
			is_taken[i] = true;
			*descriptor = &is_taken[i];
			return CUBLAS_STATUS_SUCCESS;
		}
	}
	return CUBLAS_STATUS_ALLOC_FAILED;
}

static cublasStatus_t release(void *descriptor)
{
	*(uint64_t *)descriptor = false;
	return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t check_size(const void *value, size_t size, bool is_wide)
{
	return value && size == (is_wide ? 8 : 4) ? CUBLAS_STATUS_SUCCESS
						  : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
	return runtime_start(&kernel) ? take((void **)handle) : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *descriptor,
					UNUSED cublasComputeType_t compute_type,
					UNUSED cudaDataType_t scale_type)
{
	return take((void **)descriptor);
}

cublasStatus_t cublasLtMatmulDescInit_internal(UNUSED cublasLtMatmulDesc_t descriptor,
					       UNUSED size_t size,
					       UNUSED cublasComputeType_t compute_type,
					       UNUSED cudaDataType_t scale_type)
{
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t descriptor)
{
	return release(descriptor);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(UNUSED cublasLtMatmulDesc_t descriptor,
					      cublasLtMatmulDescAttributes_t attribute,
					      const void *value, size_t size)
{
	return check_size(value, size, attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, UNUSED cudaDataType type,
					  UNUSED uint64_t rows, UNUSED uint64_t columns,
					  UNUSED int64_t ld)
{
	return take((void **)layout);
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(UNUSED cublasLtMatrixLayout_t layout,
						 UNUSED size_t size, UNUSED cudaDataType type,
						 UNUSED uint64_t rows, UNUSED uint64_t columns,
						 UNUSED int64_t ld)
{
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout)
{
	return release(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(UNUSED cublasLtMatrixLayout_t layout,
						cublasLtMatrixLayoutAttribute_t attribute,
						const void *value, size_t size)
{
	return check_size(value, size,
			  attribute != CUBLASLT_MATRIX_LAYOUT_TYPE &&
				  attribute != CUBLASLT_MATRIX_LAYOUT_ORDER &&
				  attribute != CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
}

cublasStatus_t cublasLtMatmul(UNUSED cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
			      UNUSED const void *alpha, UNUSED const void *a,
			      UNUSED cublasLtMatrixLayout_t a_layout, UNUSED const void *b,
			      UNUSED cublasLtMatrixLayout_t b_layout, UNUSED const void *beta,
			      UNUSED const void *c, UNUSED cublasLtMatrixLayout_t c_layout,
			      UNUSED void *d, UNUSED cublasLtMatrixLayout_t d_layout,
			      UNUSED const cublasLtMatmulAlgo_t *algorithm, UNUSED void *workspace,
			      size_t workspace_size, cudaStream_t stream)
{
	if (!descriptor)
		return CUBLAS_STATUS_INVALID_VALUE;
	printf("%zu %p\n", workspace_size, (void *)stream);
	return runtime_launch_ex(stream, NULL) ? CUBLAS_STATUS_SUCCESS
					       : CUBLAS_STATUS_EXECUTION_FAILED;
}
