/* A strict cuBLAS, with a function for each kind of operand. See strict.h. */
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

#include "strict.h"

#define D sizeof(double)
#define ROWS(operation, rows, columns) ((operation) == CUBLAS_OP_N ? (rows) : (columns))
#define STORED(operation, rows, columns) \
	ROWS(operation, rows, columns), ROWS(operation, columns, rows)

struct cublasContext {
	cublasPointerMode_t mode;
};

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
	*handle = start_device() ? calloc(1, sizeof(**handle)) : NULL;
	return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
	free(handle);
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode)
{
	handle->mode = mode;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(UNUSED cublasHandle_t handle, UNUSED cublasMath_t mode)
{
	return CUBLAS_STATUS_SUCCESS;
}

static void *scalar(cublasHandle_t handle, const void *address, size_t size)
{
	bool on_device = handle->mode == CUBLAS_POINTER_MODE_DEVICE;

	REQUIRE(on_device ? has_bytes(address, (int64_t)size) : is_on_host(address));
	return on_device ? device_contents(address) : (void *)address;
}

cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double *x, int incx,
			     const double *y, int incy, double *result)
{
	REQUIRE(has_vector(x, n, incx, D) && has_vector(y, n, incy, D));
	*(double *)scalar(handle, result, D) = 1;
	return launch();
}

/* Prints the scalar and the first element, and then changes that element. */
cublasStatus_t cublasDscal_v2(cublasHandle_t handle, int n, const double *alpha, double *x,
			      int incx)
{
	double *contents = device_contents(x);

	REQUIRE(has_vector(x, n, incx, D));
	fprintf(stderr, "scal %g %.17g\n", *(double *)scalar(handle, alpha, D), *contents);
	*contents = FACTORED;
	return launch();
}

cublasStatus_t cublasDscal_v2_64(cublasHandle_t handle, int64_t n, const double *alpha, double *x,
				 int64_t incx)
{
	REQUIRE(has_vector(x, n, incx, D) && scalar(handle, alpha, D));
	return launch();
}

cublasStatus_t cublasZgemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n,
			      const cuDoubleComplex *alpha, const cuDoubleComplex *a, int lda,
			      const cuDoubleComplex *x, int incx, const cuDoubleComplex *beta,
			      cuDoubleComplex *y, int incy)
{
	REQUIRE(scalar(handle, alpha, 2 * D) && scalar(handle, beta, 2 * D));
	REQUIRE(has_matrix(a, m, n, lda, 2 * D) && has_vector(x, ROWS(trans, n, m), incx, 2 * D));
	REQUIRE(has_vector(y, ROWS(trans, m, n), incy, 2 * D));
	return launch();
}

cublasStatus_t cublasDtpsv_v2(UNUSED cublasHandle_t handle, cublasFillMode_t uplo,
			      UNUSED cublasOperation_t trans, UNUSED cublasDiagType_t diag, int n,
			      const double *ap, double *x, int incx)
{
	const double *next = device_contents(ap);
	bool is_upper = uplo == CUBLAS_FILL_MODE_UPPER;

	REQUIRE(has_vector(ap, n * (n + 1) / 2, 1, D) && has_vector(x, n, incx, D));
	for (int j = 0; j < n; j++)
		for (int i = is_upper ? 0 : j; i <= (is_upper ? j : n - 1); i++)
			REQUIRE((*next++ > 1) == (i == j));
	return launch();
}

cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
			      cublasOperation_t transb, int m, int n, int k, const double *alpha,
			      const double *a, int lda, const double *b, int ldb,
			      const double *beta, double *c, int ldc)
{
	if (ldc < m)
		return CUBLAS_STATUS_INVALID_VALUE;
	REQUIRE(scalar(handle, alpha, D) && scalar(handle, beta, D));
	REQUIRE(has_matrix(a, STORED(transa, m, k), lda, D));
	REQUIRE(has_matrix(b, STORED(transb, k, n), ldb, D) && has_matrix(c, m, n, ldc, D));
	return launch();
}

cublasStatus_t cublasGemmStridedBatchedEx(
	cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
	int k, const void *alpha, const void *a, cudaDataType a_type, int lda, long long a_stride,
	const void *b, cudaDataType b_type, int ldb, long long b_stride, const void *beta, void *c,
	cudaDataType c_type, int ldc, long long c_stride, int count,
	cublasComputeType_t compute_type, UNUSED cublasGemmAlgo_t algorithm)
{
	size_t size = compute_type == CUBLAS_COMPUTE_16F ? 2 : 4;

	REQUIRE(scalar(handle, alpha, size) && scalar(handle, beta, size));
	REQUIRE(has_strided(a, count, a_stride, STORED(transa, m, k), lda, size_of(a_type)));
	REQUIRE(has_strided(b, count, b_stride, STORED(transb, k, n), ldb, size_of(b_type)));
	REQUIRE(has_strided(c, count, c_stride, m, n, ldc, size_of(c_type)));
	return launch();
}

cublasStatus_t cublasDtrsmBatched(cublasHandle_t handle, cublasSideMode_t side,
				  UNUSED cublasFillMode_t uplo, UNUSED cublasOperation_t trans,
				  UNUSED cublasDiagType_t diag, int m, int n, const double *alpha,
				  const double *const a[], int lda, double *const b[], int ldb,
				  int count)
{
	int order = side == CUBLAS_SIDE_LEFT ? m : n;

	REQUIRE(scalar(handle, alpha, D) && has_listed(a, count, order, order, lda, D));
	REQUIRE(has_listed(b, count, m, n, ldb, D));
	for (int i = 0; i < count; i++)
		REQUIRE(is_dominant(member(a, i), order, lda));
	return launch();
}

/* Reports the batch's matrix number STANDIN_SINGULAR as singular. */
cublasStatus_t cublasDgetrfBatched(UNUSED cublasHandle_t handle, int n, double *const a[], int lda,
				   int *pivots, int *info, int count)
{
	const char *singular = getenv("STANDIN_SINGULAR");

	REQUIRE(has_listed(a, count, n, n, lda, D) && has_vector(info, count, 1, sizeof(int)));
	REQUIRE(has_matrix(pivots, n, count, n, sizeof(int)));
	for (int i = 0; i < count; i++) {
		REQUIRE(*(double *)member(a, i) != FACTORED);
		*(double *)member(a, i) = FACTORED;
		((int *)device_contents(pivots))[(size_t)i * n] = n;
		((int *)device_contents(info))[i] = singular && *singular == '0' + i ? n : 0;
	}
	return launch();
}

cublasStatus_t cublasDgetrsBatched(UNUSED cublasHandle_t handle, UNUSED cublasOperation_t trans,
				   int n, int nrhs, const double *const a[], int lda,
				   const int *pivots, double *const b[], int ldb, int *info,
				   int count)
{
	REQUIRE(has_listed(a, count, n, n, lda, D) && has_listed(b, count, n, nrhs, ldb, D));
	REQUIRE(has_matrix(pivots, n, count, n, sizeof(int)) && is_on_host(info));
	for (int i = 0; i < count; i++)
		REQUIRE(*(double *)member(a, i) == FACTORED &&
			((int *)device_contents(pivots))[(size_t)i * n] == n);
	*info = 0;
	return launch();
}

cublasStatus_t cublasDgeqrfBatched(UNUSED cublasHandle_t handle, int m, int n, double *const a[],
				   int lda, double *const tau[], int *info, int count)
{
	int length = m < n ? m : n;

	REQUIRE(has_listed(a, count, m, n, lda, D) && has_listed(tau, count, length, 1, length, D));
	*info = 0;
	return launch();
}
