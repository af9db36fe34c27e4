/* The stand-in cuDNN library that does the work, with a kernel of 900 ns. */
#include <cudnn.h>

#include "runtime.h"

static const struct kernel kernel = {"_ZN3dnn3addEv", 900, NULL, 0};

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
	*handle = (cudnnHandle_t)0xd100;
	return runtime_start(&kernel) ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_INITIALIZED;
}

cudnnStatus_t cudnnAddTensor(UNUSED cudnnHandle_t handle, UNUSED const void *alpha,
			     UNUSED cudnnTensorDescriptor_t a_descriptor, const void *a,
			     UNUSED const void *beta, UNUSED cudnnTensorDescriptor_t c_descriptor,
			     void *c)
{
	if (a != c)
		return CUDNN_STATUS_BAD_PARAM;
	return runtime_launch(NULL, NULL) ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_EXECUTION_FAILED;
}
