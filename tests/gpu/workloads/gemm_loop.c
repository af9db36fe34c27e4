/* `gemm_loop CALLS` prints the microseconds per 64x64 cublasDgemm in the best of three rounds. */
#include <cublas_v2.h>
#include <cuda.h>
#include <math.h>
#include <time.h>

#include "kernel_count.h"

#define ORDER 64
#define ROUNDS 3

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static double *device_matrix(void)
{
	static const double zeros[ORDER * ORDER];
	CUdeviceptr matrix;

	SUCCEED(cuMemAlloc(&matrix, sizeof(zeros)));
	SUCCEED(cuMemcpyHtoD(matrix, zeros, sizeof(zeros)));
	return (double *)matrix;
}

int main(int argc, char **argv)
{
	long calls = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	CUdevice device;
	CUcontext context;
	cublasHandle_t handle;

	SUCCEED(calls <= 0);
	SUCCEED(cuInit(0));
	start_counting();
	SUCCEED(cuDeviceGet(&device, 0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, device));
	SUCCEED(cuCtxSetCurrent(context));
	SUCCEED(cublasCreate(&handle));

	const double one = 1;
	const double zero = 0;
	const double *a = device_matrix();
	const double *b = device_matrix();
	double *c = device_matrix();
	double best = INFINITY;

	for (int round = 0; round < ROUNDS; round++) {
		double start = now_us();

		for (long i = 0; i < calls; i++)
			SUCCEED(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, ORDER, ORDER,
					    &one, a, ORDER, b, ORDER, &zero, c, ORDER));
		SUCCEED(cuCtxSynchronize());
		best = fmin(best, (now_us() - start) / (double)calls);
	}
	write_count();
	printf("%.4f\n", best);
	return 0;
}
