/* `spin LOADING ENDING` launches a kernel ten times. The kernel waits for a millisecond by the
 * device's own clock, so its duration is known without any profiler.
 *
 * LOADING is module, library, listed-module or listed-library. The last two get the kernel's handle
 * without giving its name. ENDING is return, _exit, kill or reset. */
#include <cuda.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "kernel_count.h"
#include "spin_kernel.h"

#define LAUNCHES 10

static const char ptx[] = SPIN_PTX;

static CUfunction load_kernel(const char *loading)
{
	if (strstr(loading, "module")) {
		CUmodule module;
		CUfunction function;

		SUCCEED(cuModuleLoadData(&module, ptx));
		if (strstr(loading, "listed"))
			SUCCEED(cuModuleEnumerateFunctions(&function, 1, module));
		else
			SUCCEED(cuModuleGetFunction(&function, module, "spin"));
		return function;
	}

	CUlibrary library;
	CUkernel kernel;

	SUCCEED(cuLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL, 0));
	if (strstr(loading, "listed"))
		SUCCEED(cuLibraryEnumerateKernels(&kernel, 1, library));
	else
		SUCCEED(cuLibraryGetKernel(&kernel, library, "spin"));
	return (CUfunction)kernel;
}

int main(int argc, char **argv)
{
	CUdevice device;
	CUcontext context;

	SUCCEED(argc != 3);
	SUCCEED(cuInit(0));
	start_counting();
	SUCCEED(cuDeviceGet(&device, 0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, device));
	SUCCEED(cuCtxSetCurrent(context));

	CUfunction kernel = load_kernel(argv[1]);

	for (int i = 0; i < LAUNCHES; i++)
		SUCCEED(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
	if (strcmp(argv[2], "reset") == 0) {
		/* A wait for the device would have the tracer collect the times before the reset.
		 */
		usleep(300000);
		SUCCEED(cuDevicePrimaryCtxReset(device));
		return 0;
	}
	SUCCEED(cuCtxSynchronize());
	write_count();
	if (strcmp(argv[2], "_exit") == 0)
		_exit(0);
	if (strcmp(argv[2], "kill") == 0)
		raise(SIGKILL);
	return 0;
}
