/* The first calls of a program that is linked with the real libraries. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "support/programs/steps.h"

STEP(count_devices)
{
	int count = 0;

	puts(cudaGetErrorName(cudaGetDeviceCount(&count)));
}

STEP(allocate)
{
	void *address;

	puts(cudaGetErrorName(cudaMalloc(&address, 4096)));
	puts(cudaGetErrorName(cudaGetLastError()));
}

/* As crt/device_functions.h declares them for C++. */
typedef cudaError_t launcher(cudaKernel_t, dim3, dim3, void **, size_t, cudaStream_t);
launcher launch_kernel __asm__("__cudaLaunchKernel");
launcher launch_kernel_per_thread __asm__("__cudaLaunchKernel_ptsz");

STEP(launch)
{
	dim3 grid = {2, 3, 4};
	dim3 block = {5, 6, 7};

	puts(cudaGetErrorName(launch_kernel(NULL, grid, block, NULL, 8, NULL)));
	puts(cudaGetErrorName(launch_kernel_per_thread(NULL, grid, block, NULL, 9, NULL)));
}

#ifndef RUNTIME_ONLY
STEP(create_handles)
{
	cublasHandle_t blas;
	cublasLtHandle_t lt;
	cusolverDnHandle_t solver;

	puts(cublasGetStatusName(cublasCreate(&blas)));
	puts(cublasGetStatusName(cublasLtCreate(&lt)));
	printf("%d\n", cusolverDnCreate(&solver));
}

STEP(print_versions)
{
	printf("%d.%d.%d %d.%d.%d\n", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH,
	       CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH);
}
#endif

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {
		{"count", count_devices},
		{"allocate", allocate},
		{"launch", launch},
#ifndef RUNTIME_ONLY
		{"create", create_handles},
		{"versions", print_versions},
#endif
		{0},
	};

	return take_steps(steps, argv);
}
