/* cuGetProcAddress. The driver is linked with -Bsymbolic, like the real one, so these addresses
 * are the functions' own whatever has been done to its symbol table. */
#include "driver.h"

#include <string.h>

struct entry {
	const char *name;
	int since;
	void *address;
	void *per_thread_address;
};

#define PLAIN(name, since) \
	{ \
#name, since, name, name \
	}
#define VERSIONED(name, since, suffix) \
	{ \
#name, since, name##suffix, name##suffix \
	}

/* A function's newest version comes first. */
static const struct entry entries[] = {
	VERSIONED(cuGetProcAddress, 12000, _v2),
	PLAIN(cuGetProcAddress, 11030),
	PLAIN(cuInit, 2000),
	PLAIN(cuDriverGetVersion, 2020),
	PLAIN(cuGetExportTable, 3000),
	PLAIN(cuDeviceGet, 2000),
	PLAIN(cuDeviceGetCount, 2000),
	PLAIN(cuCtxGetCurrent, 4000),
	VERSIONED(cuCtxSynchronize, 13000, _v2),
	PLAIN(cuCtxSynchronize, 2000),
	VERSIONED(cuMemAlloc, 3020, _v2),
	{"cuMemcpyHtoD", 3020, cuMemcpyHtoD_v2, cuMemcpyHtoD_v2_ptds},
	PLAIN(cuLibraryLoadData, 12000),
	PLAIN(cuLibraryGetKernel, 12000),
	PLAIN(cuKernelGetAttribute, 12000),
	{"cuLaunchKernel", 4000, cuLaunchKernel, cuLaunchKernel_ptsz},
	{"cuLaunchKernelEx", 11060, cuLaunchKernelEx, cuLaunchKernelEx_ptsz},
	{"cuStreamSynchronize", 2000, cuStreamSynchronize, cuStreamSynchronize_ptsz},
};

/* The real driver answers for some functions that it does not export. */
static CUresult unexported(void)
{
	return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetProcAddress_v2(const char *name, void **address, int version, cuuint64_t flags,
			     CUdriverProcAddressQueryResult *outcome)
{
	CUdriverProcAddressQueryResult found = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;

	if (!name || !address)
		return CUDA_ERROR_INVALID_VALUE;
	*address = strcmp(name, "cuProfilerStop") == 0 ? unexported : NULL;
	for (size_t i = 0; !*address && i < sizeof(entries) / sizeof(*entries); i++) {
		if (strcmp(entries[i].name, name) != 0)
			continue;
		found = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
		if (version >= entries[i].since)
			*address = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
					   ? entries[i].per_thread_address
					   : entries[i].address;
	}
	if (outcome)
		*outcome = *address ? CU_GET_PROC_ADDRESS_SUCCESS : found;
	return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags)
{
	CUresult status = cuGetProcAddress_v2(name, address, version, flags, NULL);

	return status == CUDA_SUCCESS && !*address ? CUDA_ERROR_NOT_FOUND : status;
}
