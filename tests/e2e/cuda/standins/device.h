/* The simulated GPU, as the programs and the stand-in libraries see it. */
#ifndef DIAGTRACE_STANDIN_DEVICE_H
#define DIAGTRACE_STANDIN_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#define UNUSED __attribute__((unused))

/* Any access to device memory faults. Its contents lie in the range just above it. */
#define DEVICE_MEMORY_START UINT64_C(0x200000000)
#define DEVICE_MEMORY_SIZE (UINT64_C(16) << 20)

static inline void *device_contents(const void *address)
{
	return (void *)((uintptr_t)address + DEVICE_MEMORY_SIZE);
}

#define KERNELS_IN_MODULE 4
#define MAX_PARAMETER_SIZE 128
#define NEVER_FINISHES 0

/* A module's image is an array of KERNELS_IN_MODULE of these. */
struct kernel {
	const char *name;
	uint64_t duration_ns;
	void (*run)(const void *parameter); /* may be null */
	size_t parameter_size;
};

#endif
