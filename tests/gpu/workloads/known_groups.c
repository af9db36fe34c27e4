/* One product of 32x16 by 16x8, and two of 64x16 by 16x8, in one call. */
#include <cublas_v2.h>

#include "device_arrays.h"

#define PRODUCTS 3

static void *matrices(void)
{
	void *list[PRODUCTS];

	for (int i = 0; i < PRODUCTS; i++)
		list[i] = device_zeros(sizeof(float[64][16]));
	return device_copy(list, sizeof list);
}

int main(void)
{
	const cublasOperation_t plain[] = {CUBLAS_OP_N, CUBLAS_OP_N};
	const int m[] = {32, 64}, n[] = {8, 8}, k[] = {16, 16}, sizes[] = {1, 2};
	const float ones[] = {1, 1};
	cublasHandle_t handle;

	use_first_device();
	SUCCEED(cublasCreate(&handle));
	SUCCEED(cublasSgemmGroupedBatched(handle, plain, plain, m, n, k, ones, matrices(), m,
					  matrices(), k, ones, matrices(), m, 2, sizes));
	SUCCEED(cuCtxSynchronize());
	return 0;
}
