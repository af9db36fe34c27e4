/* The steps from a graph to its execution, which need a device. It goes in front of device.c and
 * the real library, which still judges the tensors, the operations and the variant pack. */
#include <cudnn.h>
#include <dlfcn.h>

#include "cuda/standins/strict.h"

#define REAL(name) ((typeof(&(name)))dlsym(dlopen("libcudnn.so.9", RTLD_NOW), #name))

/* The last descriptor to be given a handle or a mode of heuristics. */
static cudnnBackendDescriptor_t needs_device;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
				       cudnnBackendAttributeName_t name,
				       cudnnBackendAttributeType_t type, int64_t count,
				       const void *values)
{
	if (type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_HEUR_MODE)
		needs_device = descriptor;
	if (type == CUDNN_TYPE_HANDLE)
		return CUDNN_STATUS_SUCCESS;
	return REAL(cudnnBackendSetAttribute)(descriptor, name, type, count, values);
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor)
{
	cudnnStatus_t status = REAL(cudnnBackendFinalize)(descriptor);
	return descriptor == needs_device ? CUDNN_STATUS_SUCCESS : status;
}

cudnnStatus_t cudnnBackendGetAttribute(UNUSED cudnnBackendDescriptor_t descriptor,
				       cudnnBackendAttributeName_t name,
				       UNUSED cudnnBackendAttributeType_t type,
				       UNUSED int64_t requested, int64_t *count, void *values)
{
	if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)
		*(int64_t *)values = 0;
	else
		REQUIRE(name == CUDNN_ATTR_ENGINEHEUR_RESULTS);
	*count = 1;
	return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
				  cudnnBackendDescriptor_t pack)
{
	REQUIRE(handle && plan == needs_device && pack);
	return start_device() ? launch() : CUDNN_STATUS_NOT_INITIALIZED;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
