/* The first calls of a program that is linked with the real libraries. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "steps.h"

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
#ifndef RUNTIME_ONLY
		{"create", create_handles},
		{"versions", print_versions},
#endif
		{0},
	};

	return take_steps(steps, argv);
}
