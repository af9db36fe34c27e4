/* The modes that both stand-in cuSOLVERs accept and ignore. */
#include <cusolverDn.h>

#include "device.h"

cusolverStatus_t cusolverDnSetMathMode(UNUSED cusolverDnHandle_t handle,
				       UNUSED cusolverMathMode_t mode)
{
	return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetDeterministicMode(UNUSED cusolverDnHandle_t handle,
						UNUSED cusolverDeterministicMode_t mode)
{
	return CUSOLVER_STATUS_SUCCESS;
}
