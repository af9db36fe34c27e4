/* Calls to the real HSA and HIP, with arguments that are harmless whether or not there is a GPU.
 * Each prints the name of its status. */
#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "support/programs/steps.h"

static void report(hipError_t status)
{
	puts(hipGetErrorName(status));
}

STEP(hsa_unopened)
{
	hsa_signal_t signal;
	uint16_t major;

	printf("%#x\n", hsa_signal_create(5, 0, NULL, &signal));
	printf("%#x\n", hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major));
	printf("%#x\n",
	       hsa_amd_memory_async_copy((void *)0x1000, (hsa_agent_t){0xa1}, NULL,
					 (hsa_agent_t){0xa2}, 4096, 0, NULL, (hsa_signal_t){0x51}));
	printf("%#x\n", hsa_shut_down());
}

STEP(init)
{
	report(hipInit(0));
}

STEP(last_error)
{
	int count;

	report(hipMemcpy(NULL, NULL, 8, hipMemcpyHostToDevice));
	report(hipGetLastError());
	report(hipGetDeviceCount(&count));
}

STEP(copies)
{
	hipMemcpy3DParms box = {.extent = {16, 3, 5}, .kind = hipMemcpyDeviceToDevice};
	hip_Memcpy2D rectangle = {.WidthInBytes = 24, .Height = 7};

	report(hipMemcpy(NULL, NULL, 100, hipMemcpyHostToDevice));
	report(hipMemcpyAsync(NULL, NULL, 200, hipMemcpyDefault, NULL));
	report(hipMemcpyDtoH(NULL, NULL, 300));
	report(hipMemcpy2D(NULL, 64, NULL, 32, 20, 30, hipMemcpyDeviceToHost));
	report(hipMemcpy3D(&box));
	report(hipMemcpy3D(NULL));
	report(hipMemcpyParam2D(&rectangle));
}

STEP(launches)
{
	report(hipLaunchKernel(NULL, (dim3){1, 2, 3}, (dim3){4, 5, 6}, NULL, 7, NULL));
	report(hipLaunchCooperativeKernel(NULL, (dim3){7, 6, 5}, (dim3){4, 3, 2}, NULL, 1, NULL));
	report(hipModuleLaunchKernel(NULL, 8, 9, 10, 11, 12, 13, 14, NULL, NULL, NULL));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"hsa-unopened", hsa_unopened}, {"init", init},
		{"last-error", last_error},	{"copies", copies},
		{"launches", launches},		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
