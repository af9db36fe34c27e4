#include "strict.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"

void require(bool holds, const char *function, const char *condition)
{
	if (holds)
		return;
	fprintf(stderr, "%s requires %s\n", function, condition);
	abort();
}

bool has_bytes(const void *address, int64_t count)
{
	__typeof__(cuMemGetAddressRange) *find =
		dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemGetAddressRange_v2");
	CUdeviceptr start;
	size_t size;

	return find(&start, &size, (CUdeviceptr)address) == CUDA_SUCCESS &&
	       (CUdeviceptr)address + (size_t)count <= start + size;
}

bool has_vector(const void *address, int64_t n, int64_t step, size_t size)
{
	return has_bytes(address, ((n - 1) * llabs(step) + 1) * (int64_t)size);
}

bool has_matrix(const void *address, int64_t rows, int64_t columns, int64_t ld, size_t size)
{
	return ld >= rows && has_bytes(address, ((columns - 1) * ld + rows) * (int64_t)size);
}

bool has_listed(const void *list, int64_t count, int64_t rows, int64_t columns, int64_t ld,
		size_t size)
{
	const char *const *addresses = device_contents(list);
	bool holds = has_vector(list, count, 1, sizeof(void *));

	for (int64_t i = 0; i < count && holds; i++)
		holds = has_matrix(addresses[i], rows, columns, ld, size) &&
			(uintptr_t)addresses[i] % 16 == 0 &&
			(i == 0 || addresses[i] - addresses[i - 1] >= columns * ld * (int64_t)size);
	return holds;
}

bool has_strided(const void *first, int64_t count, int64_t stride, int64_t rows, int64_t columns,
		 int64_t ld, size_t size)
{
	return (ld >= rows || ld == 0) &&
	       has_bytes(first, ((count - 1) * stride + (columns - 1) * ld + rows) * (int64_t)size);
}

bool is_on_host(const void *address)
{
	return address && (uintptr_t)address - DEVICE_MEMORY_START >= DEVICE_MEMORY_SIZE;
}

size_t size_of(cudaDataType type)
{
	switch (type) {
	case CUDA_R_8I:
	case CUDA_R_8F_E4M3:
		return 1;
	case CUDA_R_16F:
	case CUDA_R_16BF:
		return 2;
	case CUDA_R_32F:
	case CUDA_R_32I:
		return 4;
	case CUDA_C_64F:
		return 16;
	default:
		return 8;
	}
}

void *member(const void *list, int64_t index)
{
	return device_contents(((void **)device_contents(list))[index]);
}

bool is_dominant(const double *contents, int64_t n, int64_t ld)
{
	for (int64_t i = 0; i < n; i++) {
		double others = 0;

		for (int64_t j = 0; j < n; j++)
			if (j != i)
				others += __builtin_fabs(contents[i + j * ld]) +
					  __builtin_fabs(contents[j + i * ld]);
		if (!(contents[i + i * ld] > others))
			return false;
	}
	return true;
}

bool start_device(void)
{
	static const struct kernel kernel = {"strict", 3000, NULL, 0};

	return runtime_start(&kernel);
}

int launch(void)
{
	REQUIRE(runtime_launch(NULL, NULL));
	return 0;
}
