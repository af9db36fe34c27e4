/* Like the real library, this switches its caller's handle between pointer modes and puts it back.
 * Unlike it, it reaches rocBLAS through the C interface. */
#include "rocblas_api.h"

static char pivot_kernel;

__attribute__((constructor)) static void register_kernels(void)
{
	register_function(NULL, &pivot_kernel, NULL, "getf2_pivot", -1U, NULL, NULL, NULL, NULL,
			  &(int){64});
}

int rocsolver_dgetrf(struct handle *handle, int m, int n, double *a, int lda, int *pivots,
		     int *info)
{
	int callers_mode;

	(void)pivots;
	(void)info;
	if (handle->size_query)
		return SIZE_INCREASED;
	rocblas_get_pointer_mode(handle, &callers_mode);
	rocblas_set_pointer_mode(handle, DEVICE_MODE);
	rocblas_ddot(handle, m, a, 1, a, lda, a);
	hipLaunchKernel(&pivot_kernel, (struct dim3){1, 2, 3}, (struct dim3){4, 5, 6}, NULL, 512,
			handle->stream);
	rocblas_set_pointer_mode(handle, HOST_MODE);
	rocblas_dgemm(handle, NO_TRANSPOSE, NO_TRANSPOSE, m - 1, n - 1, 1, &(double){-1}, a, lda, a,
		      lda, &(double){1}, a, lda);
	return rocblas_set_pointer_mode(handle, callers_mode);
}
