/* A stand-in cuSOLVER, version 12.8.6: LU without pivoting. Each column takes a kernel of 700 ns
 * and, but for the last, a product on the library's own cuBLAS handle. */
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdlib.h>

#include "cublas_private.h"
#include "runtime.h"

struct cusolverDnContext {
	cublasHandle_t blas;
	cudaStream_t stream;
};

struct column {
	double *diagonal;
	int length;
};

static void scale_column(const void *parameter)
{
	const struct column *column = parameter;
	double *values = device_contents(column->diagonal);

	for (int i = 1; i < column->length; i++)
		values[i] /= values[0];
}

static const struct kernel kernel = {"_ZN6solver5panelEv", 700, scale_column,
				     sizeof(struct column)};

static cublasHandle_t newest_blas;

cublasHandle_t standin_solvers_handle(void)
{
	return newest_blas;
}

cusolverStatus_t cusolverGetProperty(libraryPropertyType part, int *value)
{
	*value = version_part(part, 12, 8, 6);
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle)
{
	cublasHandle_t blas;

	if (!runtime_start(&kernel) || cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS)
		return CUSOLVER_STATUS_NOT_INITIALIZED;
	*handle = calloc(1, sizeof(**handle));
	if (!*handle)
		return CUSOLVER_STATUS_ALLOC_FAILED;
	(*handle)->blas = newest_blas = blas;
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream)
{
	handle->stream = stream;
	cublasSetStream(handle->blas, stream);
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDgetrf_bufferSize(UNUSED cusolverDnHandle_t handle, UNUSED int m,
					     UNUSED int n, UNUSED double *a, UNUSED int lda,
					     int *size)
{
	*size = 2;
	return CUSOLVER_STATUS_SUCCESS;
}

/* The first product has its scalars on the host and the others on the device. */
cusolverStatus_t cusolverDnDgetrf(cusolverDnHandle_t handle, int m, int n, double *a, int lda,
				  double *workspace, UNUSED int *pivots, int *info)
{
	double *host_scalars = device_contents(workspace);
	bool succeeded = true;

	if (m != n || lda < m)
		return CUSOLVER_STATUS_INVALID_VALUE;
	host_scalars[0] = -1;
	host_scalars[1] = 1;
	for (int j = 0; j < n; j++) {
		double *diagonal = a + j + (int64_t)j * lda;
		const double *scalars = j == 0 ? host_scalars : workspace;
		int rest = n - j - 1;

		succeeded &= runtime_launch_ex(handle->stream, &(struct column){diagonal, n - j});
		if (rest == 0)
			break;
		cublasSetPointerMode(handle->blas, j == 0 ? CUBLAS_POINTER_MODE_HOST
							  : CUBLAS_POINTER_MODE_DEVICE);
		succeeded &=
			cublasDgemm_64(handle->blas, CUBLAS_OP_N, CUBLAS_OP_N, rest, rest, 1,
				       scalars, diagonal + 1, lda, diagonal + lda, lda, scalars + 1,
				       diagonal + lda + 1, lda) == CUBLAS_STATUS_SUCCESS;
	}
	*(int *)device_contents(info) = 0;
	return succeeded ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
}

/* The rest launch a kernel and compute nothing. */
static cusolverStatus_t pretend(cusolverDnHandle_t handle, int *info)
{
	*(int *)device_contents(info) = 0;
	return runtime_launch_ex(handle->stream, &(struct column){0})
		       ? CUSOLVER_STATUS_SUCCESS
		       : CUSOLVER_STATUS_EXECUTION_FAILED;
}

cusolverStatus_t cusolverDnDgetrs(cusolverDnHandle_t handle, UNUSED cublasOperation_t trans,
				  UNUSED int n, UNUSED int nrhs, UNUSED const double *a,
				  UNUSED int lda, UNUSED const int *pivots, UNUSED double *b,
				  UNUSED int ldb, int *info)
{
	return pretend(handle, info);
}

cusolverStatus_t cusolverDnDpotrf_bufferSize(UNUSED cusolverDnHandle_t handle,
					     UNUSED cublasFillMode_t uplo, UNUSED int n,
					     UNUSED double *a, UNUSED int lda, int *size)
{
	*size = 1;
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDpotrf(cusolverDnHandle_t handle, UNUSED cublasFillMode_t uplo,
				  UNUSED int n, UNUSED double *a, UNUSED int lda,
				  UNUSED double *workspace, UNUSED int size, int *info)
{
	return pretend(handle, info);
}

cusolverStatus_t cusolverDnDsyevd_bufferSize(UNUSED cusolverDnHandle_t handle,
					     UNUSED cusolverEigMode_t jobz,
					     UNUSED cublasFillMode_t uplo, UNUSED int n,
					     UNUSED const double *a, UNUSED int lda,
					     UNUSED const double *w, int *size)
{
	*size = 1;
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDsyevd(cusolverDnHandle_t handle, UNUSED cusolverEigMode_t jobz,
				  UNUSED cublasFillMode_t uplo, UNUSED int n, UNUSED double *a,
				  UNUSED int lda, UNUSED double *w, UNUSED double *workspace,
				  UNUSED int size, int *info)
{
	return pretend(handle, info);
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
	cublasDestroy(handle->blas);
	free(handle);
	return CUSOLVER_STATUS_SUCCESS;
}
