/* Each routine prints its last argument, which arrives only if every stack word was forwarded. */
#include "rocblas_api.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A destroyed handle's address is the next to be given out. */
int rocblas_create_handle(struct handle **handle)
{
	static struct handle handles[4];

	for (*handle = handles; (*handle)->in_use;)
		++*handle;
	**handle = (struct handle){.in_use = true};
	return 0;
}

int rocblas_destroy_handle(struct handle *handle)
{
	handle->in_use = false;
	return 0;
}

int rocblas_get_version_string(char *text, size_t size)
{
	return (size_t)snprintf(text, size, "4.4.0.80e5394d") < size ? 0 : INVALID_SIZE;
}

int rocblas_set_stream(struct handle *handle, void *stream)
{
	handle->stream = stream;
	return 0;
}

int rocblas_get_pointer_mode(struct handle *handle, int *mode)
{
	*mode = handle->pointer_mode;
	return 0;
}

int rocblas_set_pointer_mode(struct handle *handle, int mode)
{
	handle->pointer_mode = mode;
	return 0;
}

int rocblas_set_math_mode(struct handle *handle, int mode)
{
	return handle ? 0 : INVALID_HANDLE;
}

int rocblas_sgemm(struct handle *handle, int transa, int transb, int m, int n, int k,
		  const float *alpha, const float *a, int lda, const float *b, int ldb,
		  const float *beta, float *c, int ldc)
{
	return handle ? 0 : INVALID_HANDLE;
}

int rocblas_set_atomics_mode(struct handle *handle, int mode)
{
	return handle ? 0 : INVALID_HANDLE;
}

int rocblas_start_device_memory_size_query(struct handle *handle)
{
	handle->size_query = true;
	return 0;
}

int rocblas_stop_device_memory_size_query(struct handle *handle, size_t *size)
{
	handle->size_query = false;
	*size = 4096;
	return 0;
}

int rocblas_set_optimal_device_memory_size_impl(struct handle *handle, size_t count, ...)
{
	va_list sizes;
	size_t sum = 0;

	va_start(sizes, count);
	while (count-- > 0)
		sum += va_arg(sizes, size_t); // NOLINT(clang-analyzer-valist.Uninitialized)
	va_end(sizes);
	printf("workspace %zu\n", sum);
	return SIZE_INCREASED;
}

int rocblas_ddot(struct handle *handle, int n, const double *x, int incx, const double *y, int incy,
		 double *result)
{
	if (!handle)
		return INVALID_HANDLE;
	if (handle->pointer_mode == HOST_MODE)
		*result = n / 2.0;
	return 0;
}

int rocblas_zaxpy_64(struct handle *handle, int64_t n, const double complex *alpha, const void *x,
		     int64_t incx, void *y, int64_t incy)
{
	printf("zaxpy %" PRId64 "\n", incy);
	return 0;
}

int rocblas_dgemm(struct handle *handle, int transa, int transb, int m, int n, int k,
		  const double *alpha, const double *a, int lda, const double *b, int ldb,
		  const double *beta, double *c, int ldc)
{
	static void *kernel;

	if (handle->size_query)
		return SIZE_INCREASED;
	if (m < 0)
		return INVALID_SIZE;
	if (!kernel)
		hipModuleGetFunction(&kernel, NULL, "Cijk_DB");
	return ext_launch(kernel, m, n, 1, 16, 8, 1, 0, handle->stream, NULL, NULL, NULL, NULL,
			  ldc);
}

int rocblas_gemm_ex(struct handle *handle, int transa, int transb, int m, int n, int k,
		    const void *alpha, const void *a, int a_type, int lda, const void *b,
		    int b_type, int ldb, const void *beta, const void *c, int c_type, int ldc,
		    void *d, int d_type, int ldd, int compute_type, int algo, int solution_index,
		    unsigned flags)
{
	printf("gemm_ex %u\n", flags);
	return 0;
}

int rocblas_dtrmm_strided_batched(struct handle *handle, int side, int uplo, int transa, int diag,
				  int m, int n, const double *alpha, const double *a, int lda,
				  int64_t stride_a, double *b, int ldb, int64_t stride_b,
				  SINCE_ROCM_6(double *c, int ldc, int64_t stride_c, ) int count)
{
	printf("trmm %d\n", count);
	return 0;
}

#ifdef WITH_GEMM_EXT2
int rocblas_gemm_ext2(void)
{
	return INVALID_HANDLE;
}
#endif
