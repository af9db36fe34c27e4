/* A stand-in cuBLAS, version 13.7.5, whose one kernel takes 2,000 ns. Only Dgemm computes. */
#include <cublas.h>
#include <stdio.h>

#include "cublas_private.h"
#include "runtime.h"

#define MAX_HANDLES 8

struct cublasContext {
	cudaStream_t stream;
	cublasPointerMode_t pointer_mode;
	bool is_live;
};

struct product {
	bool transposes_a;
	bool transposes_b;
	int64_t m, n, k, lda, ldb, ldc;
	double alpha, beta;
	const double *a, *b;
	double *c;
};

static void multiply(const void *parameter)
{
	const struct product *p = parameter;
	const double *a = device_contents(p->a);
	const double *b = device_contents(p->b);
	double *c = device_contents(p->c);

	for (int64_t j = 0; j < p->n; j++) {
		for (int64_t i = 0; i < p->m; i++) {
			double sum = 0;

			for (int64_t l = 0; l < p->k; l++)
				sum += a[p->transposes_a ? l + i * p->lda : i + l * p->lda] *
				       b[p->transposes_b ? j + l * p->ldb : l + j * p->ldb];
			c[i + j * p->ldc] = p->alpha * sum + p->beta * c[i + j * p->ldc];
		}
	}
}

static const struct kernel kernel = {"_ZN4blas4gemmEv", 2000, multiply, sizeof(struct product)};

/* A new handle takes the first free slot, so a destroyed one's address is reused at once. */
static struct cublasContext handles[MAX_HANDLES];
static struct cublasContext legacy_handle = {.is_live = true};

cublasStatus_t standin_cublas_create(cublasHandle_t *handle, cublasPointerMode_t mode)
{
	if (!runtime_start(&kernel))
		return CUBLAS_STATUS_NOT_INITIALIZED;
	for (size_t i = 0; i < MAX_HANDLES; i++) {
		if (!handles[i].is_live) {
			handles[i] = (struct cublasContext){.is_live = true, .pointer_mode = mode};
			*handle = &handles[i];
			return CUBLAS_STATUS_SUCCESS;
		}
	}
	return CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
	return standin_cublas_create(handle, CUBLAS_POINTER_MODE_HOST);
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
	handle->is_live = false;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType part, int *value)
{
	*value = version_part(part, 13, 7, 5);
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream)
{
	handle->stream = stream;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode)
{
	if (mode != CUBLAS_POINTER_MODE_HOST && mode != CUBLAS_POINTER_MODE_DEVICE)
		return CUBLAS_STATUS_INVALID_VALUE;
	handle->pointer_mode = mode;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t *mode)
{
	*mode = handle->pointer_mode;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(UNUSED cublasHandle_t handle, cublasMath_t mode)
{
	return mode == CUBLAS_DEFAULT_MATH || mode == CUBLAS_TF32_TENSOR_OP_MATH
		       ? CUBLAS_STATUS_SUCCESS
		       : CUBLAS_STATUS_INVALID_VALUE;
}

static double *scalar_at(cublasHandle_t handle, const double *address)
{
	return handle->pointer_mode == CUBLAS_POINTER_MODE_HOST ? (double *)address
								: device_contents(address);
}

static cublasStatus_t launch(cublasHandle_t handle, struct product product)
{
	return runtime_launch(handle->stream, &product) ? CUBLAS_STATUS_SUCCESS
							: CUBLAS_STATUS_EXECUTION_FAILED;
}

static cublasStatus_t gemm(cublasHandle_t handle, bool transposes_a, bool transposes_b, int64_t m,
			   int64_t n, int64_t k, const double *alpha, const double *a, int64_t lda,
			   const double *b, int64_t ldb, const double *beta, double *c, int64_t ldc)
{
	if (!handle || !handle->is_live)
		return CUBLAS_STATUS_NOT_INITIALIZED;
	if (!alpha || !beta || ldc < m)
		return CUBLAS_STATUS_INVALID_VALUE;
	return launch(handle, (struct product){transposes_a, transposes_b, m, n, k, lda, ldb, ldc,
					       *scalar_at(handle, alpha), *scalar_at(handle, beta),
					       a, b, c});
}

#define DGEMM(function, integer) \
	cublasStatus_t function(cublasHandle_t handle, cublasOperation_t transa, \
				cublasOperation_t transb, integer m, integer n, integer k, \
				const double *alpha, const double *a, integer lda, \
				const double *b, integer ldb, const double *beta, double *c, \
				integer ldc) \
	{ \
		return gemm(handle, transa != CUBLAS_OP_N, transb != CUBLAS_OP_N, m, n, k, alpha, \
			    a, lda, b, ldb, beta, c, ldc); \
	}

DGEMM(cublasDgemm_v2, int)
DGEMM(cublasDgemm_v2_64, int64_t)

void cublasDgemm(char transa, char transb, int m, int n, int k, double alpha, const double *a,
		 int lda, const double *b, int ldb, double beta, double *c, int ldc)
{
	gemm(&legacy_handle, transa != 'N', transb != 'N', m, n, k, &alpha, a, lda, b, ldb, &beta,
	     c, ldc);
}

/* The rest print the arguments that are easiest to lose on the way. */
void cublasZscal(int n, cuDoubleComplex alpha, UNUSED cuDoubleComplex *x, int incx)
{
	printf("%d %g,%g %d\n", n, alpha.x, alpha.y, incx);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, UNUSED cublasOperation_t transa,
			    UNUSED cublasOperation_t transb, UNUSED int m, UNUSED int n,
			    UNUSED int k, UNUSED const void *alpha, UNUSED const void *a,
			    UNUSED cudaDataType a_type, UNUSED int lda, UNUSED const void *b,
			    UNUSED cudaDataType b_type, UNUSED int ldb, UNUSED const void *beta,
			    UNUSED void *c, UNUSED cudaDataType c_type, int ldc,
			    UNUSED cublasComputeType_t compute_type, cublasGemmAlgo_t algorithm)
{
	printf("%d %d\n", ldc, (int)algorithm);
	return launch(handle, (struct product){0});
}

/* The result goes where the pointer mode says. */
cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double *x, int incx,
			     const double *y, int incy, double *result)
{
	const double *x_contents = device_contents(x);
	const double *y_contents = device_contents(y);
	double sum = 0;

	for (int64_t i = 0; i < n; i++)
		sum += x_contents[i * incx] * y_contents[i * incy];
	*scalar_at(handle, result) = sum;
	return launch(handle, (struct product){0});
}

cublasStatus_t cublasDnrm2_v2(cublasHandle_t handle, UNUSED int n, UNUSED const double *x,
			      UNUSED int incx, UNUSED double *result)
{
	return launch(handle, (struct product){0});
}
