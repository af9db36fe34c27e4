/* Arrays on the first device, for workloads that use the driver's API. */
#ifndef DIAGTRACE_TEST_DEVICE_ARRAYS_H
#define DIAGTRACE_TEST_DEVICE_ARRAYS_H

#include <cuda.h>

#include "kernel_count.h"

static inline void use_first_device(void)
{
	CUcontext context;

	SUCCEED(cuInit(0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, 0));
	SUCCEED(cuCtxSetCurrent(context));
}

static inline void *device_copy(const void *data, size_t size)
{
	CUdeviceptr array;

	SUCCEED(cuMemAlloc(&array, size));
	SUCCEED(cuMemcpyHtoD(array, data, size));
	return (void *)array;
}

static inline void *device_zeros(size_t size)
{
	void *zeros = calloc(size, 1);

	SUCCEED(!zeros);

	void *array = device_copy(zeros, size);

	free(zeros);
	return array;
}

#endif
