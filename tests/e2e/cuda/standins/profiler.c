/* A library that needs a recent CUPTI and brings its own, as PyTorch does. */
#include <cupti.h>

CUptiResult standin_profile_launches(void)
{
	return cuptiActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, 1);
}
