/* The little of the driver's and CUPTI's binary interface that the preload uses itself, so that it
 * builds without their headers. A test holds it against them. */
#ifndef DIAGTRACE_COMMON_CATALOG_CUDA_ABI_H
#define DIAGTRACE_COMMON_CATALOG_CUDA_ABI_H

enum {
	ABI_COMPUTE_CAPABILITY_MAJOR = 75,
	ABI_COMPUTE_CAPABILITY_MINOR = 76,

	ABI_MULTIPLE_SUBSCRIBERS = 39,
	ABI_DRIVER_API_DOMAIN = 1,
	ABI_API_ENTER = 0,
	ABI_FLUSH_FORCED = 1,

	ABI_ACTIVITY_MEMCPY = 1,
	ABI_ACTIVITY_MEMSET = 2,
	ABI_ACTIVITY_CONCURRENT_KERNEL = 10,
	ABI_ACTIVITY_PEER_MEMCPY = 22,
};

/* Offsets. Each release adds members to the ends of these records, and leaves these in place. */
enum {
	ABI_CALLBACK_SITE = 0,
	ABI_CALLBACK_CORRELATION = 64,

	ABI_ACTIVITY_KIND = 0,
	ABI_ACTIVITY_START = 16,
	ABI_ACTIVITY_END = 24,

	ABI_KERNEL_DEVICE = 40,
	ABI_KERNEL_STREAM = 48,
	ABI_KERNEL_CORRELATION = 92,

	/* Of copies and fills. */
	ABI_MEMORY_DEVICE = 32,
	ABI_MEMORY_STREAM = 40,
	ABI_MEMORY_CORRELATION = 44,
	ABI_PEER_MEMCPY_CORRELATION = 60,
};

#endif
