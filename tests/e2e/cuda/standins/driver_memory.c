/* Device memory, copies and fills. Each takes a nanosecond a byte. */
#include "driver.h"

#include <cupti_driver_cbid.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT 256
#define MAX_ALLOCATIONS 4096

bool map_device_memory(void)
{
	void *start = (void *)DEVICE_MEMORY_START;

	return mmap(start, 2 * DEVICE_MEMORY_SIZE, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == start &&
	       mprotect(device_contents(start), DEVICE_MEMORY_SIZE, PROT_READ | PROT_WRITE) == 0;
}

/* Memory is reused only once all of it is free, so a leak soon shows. */
static struct {
	CUdeviceptr start;
	size_t size;
} allocations[MAX_ALLOCATIONS];
static atomic_size_t made, live, used;

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
	CUresult status = wait_for_device(__func__);

	if (status != CUDA_SUCCESS)
		return status;
	if (size == 0)
		return CUDA_ERROR_INVALID_VALUE;
	if (size > DEVICE_MEMORY_SIZE - used || made == MAX_ALLOCATIONS)
		return CUDA_ERROR_OUT_OF_MEMORY;

	size_t index = made++;

	*address =
		DEVICE_MEMORY_START + atomic_fetch_add(&used, (size + ALIGNMENT - 1) & -ALIGNMENT);
	allocations[index].start = *address;
	allocations[index].size = size;
	live++;
	return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
	for (size_t i = 0; i < made; i++) {
		if (allocations[i].start != address || allocations[i].size == 0)
			continue;
		allocations[i].size = 0;
		if (--live == 0)
			made = used = 0;
		return CUDA_SUCCESS;
	}
	return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
	for (size_t i = 0; i < made; i++) {
		if (address - allocations[i].start < allocations[i].size) {
			*start = allocations[i].start;
			*size = allocations[i].size;
			return CUDA_SUCCESS;
		}
	}
	return CUDA_ERROR_NOT_FOUND;
}

/* There is one pinned buffer, which every caller gets. */
static char pinned[1 << 20];

CUresult cuMemAllocHost_v2(void **address, size_t size)
{
	*address = pinned;
	return size <= sizeof(pinned) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static bool is_pageable(uintptr_t address)
{
	return address - DEVICE_MEMORY_START >= DEVICE_MEMORY_SIZE &&
	       address - (uintptr_t)pinned >= sizeof(pinned);
}

struct transfer {
	uintptr_t to;
	uintptr_t from; /* or the byte of a fill */
	size_t size;
};

static void *reachable(uintptr_t address)
{
	bool is_on_device = address - DEVICE_MEMORY_START < DEVICE_MEMORY_SIZE;

	return is_on_device ? device_contents((void *)address) : (void *)address;
}

static void run_copy(const void *parameter)
{
	const struct transfer *copy = parameter;

	memmove(reachable(copy->to), reachable(copy->from), copy->size);
}

static void run_fill(const void *parameter)
{
	const struct transfer *fill = parameter;

	memset(reachable(fill->to), (int)fill->from, fill->size);
}

static CUresult transfer(uint32_t id, CUstream stream, enum work_kind kind, struct transfer what)
{
	struct work work = {
		.kind = kind,
		.kernel = {.duration_ns = what.size,
			   .run = kind == WORK_FILL ? run_fill : run_copy},
		.is_from_pageable = kind == WORK_COPY && is_pageable(what.from),
		.is_to_pageable = kind == WORK_COPY && is_pageable(what.to),
	};

	memcpy(work.parameter, &what, sizeof(what));

	CUresult status = submit(id, stream, &work);

	if (work.is_from_pageable || work.is_to_pageable)
		finish_work();
	return status;
}

#define TRANSFER(function, stream, kind, ...) \
	transfer(CUPTI_DRIVER_TRACE_CBID_##function, stream, kind, (struct transfer){__VA_ARGS__})

#define BLOCKING_COPY(function, to_type, from_type) \
	CUresult function(to_type to, from_type from, size_t size) \
	{ \
		CUresult status = wait_for_device(__func__); \
\
		return status != CUDA_SUCCESS ? status \
					      : TRANSFER(function, NULL, WORK_COPY, (uintptr_t)to, \
							 (uintptr_t)from, size); \
	}

BLOCKING_COPY(cuMemcpy, CUdeviceptr, CUdeviceptr)
BLOCKING_COPY(cuMemcpyHtoD_v2, CUdeviceptr, const void *)
BLOCKING_COPY(cuMemcpyHtoD_v2_ptds, CUdeviceptr, const void *)
BLOCKING_COPY(cuMemcpyDtoH_v2, void *, CUdeviceptr)

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
	return TRANSFER(cuMemcpyHtoDAsync_v2, stream, WORK_COPY, to, (uintptr_t)from, size);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
	return TRANSFER(cuMemcpyDtoDAsync_v2, stream, WORK_COPY, to, from, size);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, UNUSED CUcontext to_context, CUdeviceptr from,
			   UNUSED CUcontext from_context, size_t size, CUstream stream)
{
	return TRANSFER(cuMemcpyPeerAsync, stream, WORK_PEER_COPY, to, from, size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
	return TRANSFER(cuMemsetD8Async, stream, WORK_FILL, to, value, size);
}

/* These two take a struct by value, on the stack and in a register, and print what arrived. */
CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
	printf("%.*s %u\n", (int)sizeof(handle.reserved), handle.reserved, flags);
	*address = DEVICE_MEMORY_START;
	return CUDA_SUCCESS;
}

CUresult cuMemPrefetchAsync_v2(UNUSED CUdeviceptr address, size_t size, CUmemLocation location,
			       unsigned flags, CUstream stream)
{
	printf("%zu %d:%d %u %p\n", size, (int)location.type, location.id, flags, (void *)stream);
	return CUDA_SUCCESS;
}
