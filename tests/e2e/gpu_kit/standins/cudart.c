/* As much of the CUDA runtime as a program from nvcc needs. It launches the program's one kernel by
 * name, for 5,000 ns, but cannot run its code. */
#include <cuda_runtime_api.h>

#include "cuda/standins/runtime.h"

static struct kernel kernel = {.duration_ns = 5000};

/* nvcc's generated code calls these reserved names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */

void **__cudaRegisterFatBinary(UNUSED void *binary)
{
	static void *handle;

	return &handle;
}

void __cudaRegisterFatBinaryEnd(UNUSED void **handle)
{
}

void __cudaUnregisterFatBinary(UNUSED void **handle)
{
}

void __cudaRegisterFunction(UNUSED void **handle, UNUSED const char *stub, UNUSED char *function,
			    const char *name)
{
	kernel.name = name;
}

unsigned __cudaPushCallConfiguration(void)
{
	return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(void)
{
	return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *handle, UNUSED const void *stub)
{
	*handle = (cudaKernel_t)&kernel;
	return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(void)
{
	return runtime_launch(NULL, NULL) ? cudaSuccess : cudaErrorLaunchFailure;
}

/* NOLINTEND(bugprone-reserved-identifier) */

cudaError_t cudaMalloc(void **address, size_t size)
{
	return runtime_start(&kernel) ? (cudaError_t)cuMemAlloc((CUdeviceptr *)address, size)
				      : cudaErrorInitializationError;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
	return (cudaError_t)(kind == cudaMemcpyHostToDevice
				     ? cuMemcpyHtoD((CUdeviceptr)to, from, size)
				     : cuMemcpyDtoH(to, (CUdeviceptr)from, size));
}

cudaError_t cudaDeviceSynchronize(void)
{
	return (cudaError_t)cuCtxSynchronize();
}

cudaError_t cudaGetLastError(void)
{
	return cudaSuccess;
}
