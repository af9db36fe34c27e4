/* A strict cuSOLVER, with a function for each kind of set-up. See strict.h. */
#include <cusolverDn.h>
#include <stdlib.h>
#include <string.h>

#include "strict.h"

#define D sizeof(double)
#define WORKSPACE(n) (7 * (n) + 100)
#define HOST_WORKSPACE 40

/* An object holds its kind, so that one cannot pass for another. */
#define OBJECT(creation, destruction, type, kind) \
	cusolverStatus_t creation(__typeof__(type) *object) \
	{ \
		*object = start_device() ? (type)strdup(kind) : NULL; \
		return *object ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_NOT_INITIALIZED; \
	} \
\
	cusolverStatus_t destruction(type object) \
	{ \
		REQUIRE(is(object, kind)); \
		free(object); \
		return CUSOLVER_STATUS_SUCCESS; \
	}

static bool is(const void *object, const char *kind)
{
	return strcmp(object, kind) == 0;
}

OBJECT(cusolverDnCreate, cusolverDnDestroy, cusolverDnHandle_t, "handle")
OBJECT(cusolverDnCreateParams, cusolverDnDestroyParams, cusolverDnParams_t, "params")
OBJECT(cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo, syevjInfo_t, "syevj")

/* Every function finds the matrix singular under STANDIN_SINGULAR. */
static cusolverStatus_t finish(cusolverDnHandle_t handle, int *info)
{
	REQUIRE(is(handle, "handle") && has_bytes(info, sizeof(*info)));
	*(int *)device_contents(info) = getenv("STANDIN_SINGULAR") ? 2 : 0;
	return launch();
}

static void factor(void *a)
{
	double *first = device_contents(a);

	REQUIRE(*first != FACTORED);
	*first = FACTORED;
}

static bool is_factored(const void *a)
{
	return *(double *)device_contents(a) == FACTORED;
}

#define SIZES_BY_COLUMNS(function) \
	cusolverStatus_t function(UNUSED cusolverDnHandle_t handle, int m, int n, double *a, \
				  int lda, int *size) \
	{ \
		*size = WORKSPACE(n); \
		return has_matrix(a, m, n, lda, D) ? CUSOLVER_STATUS_SUCCESS \
						   : CUSOLVER_STATUS_INVALID_VALUE; \
	}

SIZES_BY_COLUMNS(cusolverDnDgetrf_bufferSize)
SIZES_BY_COLUMNS(cusolverDnDgeqrf_bufferSize)

cusolverStatus_t cusolverDnDgetrf(cusolverDnHandle_t handle, int m, int n, double *a, int lda,
				  double *workspace, int *pivots, int *info)
{
	REQUIRE(has_matrix(a, m, n, lda, D) && has_vector(workspace, WORKSPACE(n), 1, D));
	REQUIRE(has_vector(pivots, m < n ? m : n, 1, sizeof(int)));
	factor(a);
	*(int *)device_contents(pivots) = m;
	return finish(handle, info);
}

cusolverStatus_t cusolverDnDgetrs(cusolverDnHandle_t handle, UNUSED cublasOperation_t trans, int n,
				  int nrhs, const double *a, int lda, const int *pivots, double *b,
				  int ldb, int *info)
{
	REQUIRE(has_matrix(a, n, n, lda, D) && has_matrix(b, n, nrhs, ldb, D));
	REQUIRE(is_factored(a) && *(int *)device_contents(pivots) == n);
	factor(b);
	return finish(handle, info);
}

cusolverStatus_t cusolverDnDgeqrf(cusolverDnHandle_t handle, int m, int n, double *a, int lda,
				  double *tau, double *workspace, int size, int *info)
{
	REQUIRE(has_matrix(a, m, n, lda, D) && has_vector(tau, m < n ? m : n, 1, D));
	REQUIRE(size >= WORKSPACE(n) && has_vector(workspace, size, 1, D));
	factor(a);
	factor(tau);
	return finish(handle, info);
}

cusolverStatus_t cusolverDnDormqr_bufferSize(UNUSED cusolverDnHandle_t handle,
					     UNUSED cublasSideMode_t side,
					     UNUSED cublasOperation_t trans, int m, int n,
					     UNUSED int k, UNUSED const double *a, UNUSED int lda,
					     UNUSED const double *tau, UNUSED const double *c,
					     UNUSED int ldc, int *size)
{
	*size = WORKSPACE(m + n);
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDormqr(cusolverDnHandle_t handle, cublasSideMode_t side,
				  UNUSED cublasOperation_t trans, int m, int n, int k,
				  const double *a, int lda, const double *tau, double *c, int ldc,
				  double *workspace, int size, int *info)
{
	REQUIRE(has_matrix(a, side == CUBLAS_SIDE_LEFT ? m : n, k, lda, D) && is_factored(a));
	REQUIRE(has_vector(tau, k, 1, D) && is_factored(tau) && has_matrix(c, m, n, ldc, D));
	REQUIRE(size >= WORKSPACE(m + n) && has_vector(workspace, size, 1, D));
	return finish(handle, info);
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(UNUSED cusolverDnHandle_t handle,
					     cusolverDnParams_t params,
					     UNUSED cublasFillMode_t uplo, int64_t n,
					     UNUSED cudaDataType type, UNUSED const void *a,
					     UNUSED int64_t lda, UNUSED cudaDataType compute_type,
					     size_t *device_size, size_t *host_size)
{
	REQUIRE(is(params, "params"));
	*device_size = (size_t)WORKSPACE(n);
	*host_size = HOST_WORKSPACE;
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
				  UNUSED cublasFillMode_t uplo, int64_t n, cudaDataType type,
				  void *a, int64_t lda, cudaDataType compute_type, void *on_device,
				  size_t device_size, void *on_host, size_t host_size, int *info)
{
	REQUIRE(is(params, "params") && type == CUDA_R_64F && compute_type == type);
	REQUIRE(has_matrix(a, n, n, lda, D) && is_dominant(device_contents(a), n, lda));
	REQUIRE(device_size >= (size_t)WORKSPACE(n) && has_bytes(on_device, (int64_t)device_size));
	REQUIRE(host_size >= HOST_WORKSPACE);
	memset(on_host, 1, host_size);
	factor(a);
	return finish(handle, info);
}

cusolverStatus_t cusolverDnXpotrs(cusolverDnHandle_t handle, cusolverDnParams_t params,
				  UNUSED cublasFillMode_t uplo, int64_t n, int64_t nrhs,
				  cudaDataType a_type, const void *a, int64_t lda,
				  cudaDataType b_type, void *b, int64_t ldb, int *info)
{
	REQUIRE(is(params, "params") && has_matrix(a, n, n, lda, size_of(a_type)));
	REQUIRE(is_factored(a) && has_matrix(b, n, nrhs, ldb, size_of(b_type)));
	return finish(handle, info);
}

cusolverStatus_t cusolverDnDsyevjBatched_bufferSize(UNUSED cusolverDnHandle_t handle,
						    UNUSED cusolverEigMode_t job,
						    UNUSED cublasFillMode_t uplo, int n,
						    UNUSED const double *a, UNUSED int lda,
						    UNUSED const double *w, int *size,
						    syevjInfo_t params, int count)
{
	REQUIRE(is(params, "syevj"));
	*size = count * WORKSPACE(n);
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDsyevjBatched(cusolverDnHandle_t handle, UNUSED cusolverEigMode_t job,
					 UNUSED cublasFillMode_t uplo, int n, double *a, int lda,
					 double *w, double *workspace, int size, int *info,
					 syevjInfo_t params, int count)
{
	REQUIRE(is(params, "syevj") && has_strided(a, count, (int64_t)lda * n, n, n, lda, D));
	REQUIRE(has_matrix(w, n, count, n, D) && has_vector(info, count, 1, sizeof(int)));
	REQUIRE(size >= count * WORKSPACE(n) && has_vector(workspace, size, 1, D));
	return finish(handle, info);
}
