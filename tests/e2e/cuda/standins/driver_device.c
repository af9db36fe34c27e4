/* Initialisation, devices and contexts. STANDIN_NO_DEVICE makes cuInit fail. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
	const char *name;
	int major;
	int minor;
	size_t memory;
} devices[] = {
	{"Stand-in H100", 9, 0, (size_t)80 << 30},
	{"Stand-in L4", 8, 9, (size_t)24 << 30},
};

#define DEVICE_COUNT ((int)(sizeof(devices) / sizeof(*devices)))
#define CONTEXT ((CUcontext)0xc100)

static pid_t initialised_by;
static _Thread_local CUcontext current_context;

bool driver_is_usable(const char *function)
{
	if (initialised_by == getpid())
		return true;
	fprintf(stderr, "driver: %s %s\n", function,
		initialised_by ? "in a forked child" : "before cuInit");
	return false;
}

CUresult cuInit(unsigned flags)
{
	fprintf(stderr, "driver: cuInit\n");
	if (flags)
		return CUDA_ERROR_INVALID_VALUE;
	if (getenv("STANDIN_NO_DEVICE"))
		return CUDA_ERROR_NO_DEVICE;
	if (!initialised_by && map_device_memory())
		initialised_by = getpid();
	return initialised_by == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDriverGetVersion(int *version)
{
	const char *chosen = getenv("STANDIN_DRIVER_VERSION");

	*version = chosen ? (int)strtol(chosen, NULL, 10) : 13020;
	return CUDA_SUCCESS;
}

/* The real cudart gives up here, having come through cuGetProcAddress and cuInit. */
CUresult cuGetExportTable(const void **table, UNUSED const CUuuid *id)
{
	*table = NULL;
	return CUDA_ERROR_NOT_FOUND;
}

static CUresult check_device(const char *function, CUdevice device)
{
	if (!driver_is_usable(function))
		return CUDA_ERROR_NOT_INITIALIZED;
	return device >= 0 && device < DEVICE_COUNT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
	CUresult status = check_device(__func__, 0);

	if (status == CUDA_SUCCESS)
		*count = DEVICE_COUNT;
	return status;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	CUresult status = check_device(__func__, ordinal);

	if (status == CUDA_SUCCESS)
		*device = ordinal;
	return status;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
	CUresult status = check_device(__func__, device);

	if (status == CUDA_SUCCESS)
		snprintf(name, (size_t)size, "%s", devices[device].name);
	return status;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
	CUresult status = check_device(__func__, device);

	if (status != CUDA_SUCCESS)
		return status;
	if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
		*value = devices[device].major;
	else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
		*value = devices[device].minor;
	else
		return CUDA_ERROR_INVALID_VALUE;
	return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
	CUresult status = check_device(__func__, device);

	if (status == CUDA_SUCCESS)
		*bytes = devices[device].memory;
	return status;
}

static CUresult make_context(const char *function, CUcontext *context, CUdevice device)
{
	fprintf(stderr, "driver: %s\n", function);
	*context = CONTEXT;
	return check_device(function, device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	return make_context(__func__, context, device);
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
	return check_device(__func__, device);
}

CUresult cuCtxCreate_v2(CUcontext *context, UNUSED unsigned flags, CUdevice device)
{
	return make_context(__func__, context, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, UNUSED CUctxCreateParams *parameters,
			UNUSED unsigned flags, CUdevice device)
{
	return make_context(__func__, context, device);
}

CUresult cuCtxSetCurrent(CUcontext context)
{
	fprintf(stderr, "driver: %s\n", __func__);
	current_context = context;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
	*context = current_context;
	return CUDA_SUCCESS;
}
