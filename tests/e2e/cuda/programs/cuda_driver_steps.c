/* Steps that call the driver directly. */
#include "cuda_steps.h"

#include <pthread.h>
#include <signal.h>

CUresult cuLaunchKernel_ptsz(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
			     unsigned, CUstream, void **, void **);

static const struct kernel first_image[KERNELS_IN_MODULE] = {
	{.name = "plain", .duration_ns = 100},
	{.name = "_ZN3app5scaleIdLi4EEEvPT_i", .duration_ns = 30},
	{.name = "endless", .duration_ns = NEVER_FINISHES},
	{.name = "long", .duration_ns = 5000000000},
};
static const struct kernel second_image[KERNELS_IN_MODULE] = {{.name = "other", .duration_ns = 7}};

static CUcontext context;
static CUmodule module;
static CUlibrary library;
CUfunction function;

void start_driver(void)
{
	SUCCEED(cuInit(0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, 0));
	SUCCEED(cuCtxSetCurrent(context));
	SUCCEED(cuMemAlloc((CUdeviceptr *)&on_device, sizeof(*on_device)));
	SUCCEED(cuModuleLoadData(&module, first_image));
	SUCCEED(cuLibraryLoadData(&library, first_image, NULL, NULL, 0, NULL, NULL, 0));
}

STEP(init)
{
	printf("%d\n", cuInit(0));
}

STEP(version)
{
	int value = 0;

	SUCCEED(cuDriverGetVersion(&value));
	printf("%d\n", value);
}

/* The name is freed at once, as a JIT compiler's is. */
STEP(get_function)
{
	char *name = strdup(operand);

	REQUIRE(name);
	SUCCEED(cuModuleGetFunction(&function, module, name));
	explicit_bzero(name, strlen(name));
	free(name);
}

STEP(compile_function)
{
	const struct kernel image[KERNELS_IN_MODULE] = {{.name = operand, .duration_ns = 1}};

	SUCCEED(cuModuleLoadData(&module, image));
	SUCCEED(cuModuleGetFunction(&function, module, operand));
}

STEP(get_kernel)
{
	SUCCEED(cuLibraryGetKernel((CUkernel *)&function, library, operand));
}

STEP(kernel_to_function)
{
	SUCCEED(cuKernelGetFunction(&function, (CUkernel)function));
}

STEP(first_function)
{
	SUCCEED(cuModuleEnumerateFunctions(&function, 1, module));
}

STEP(first_kernel)
{
	SUCCEED(cuLibraryEnumerateKernels((CUkernel *)&function, 1, library));
}

STEP(replace_module)
{
	CUmodule old = module;

	SUCCEED(cuModuleUnload(module));
	SUCCEED(cuModuleLoadData(&module, second_image));
	REQUIRE(module == old);
}

STEP(launch)
{
	for (int count = *operand ? number(operand) : 1; count > 0; count--)
		SUCCEED(cuLaunchKernel(function, 2, 3, 4, 5, 6, 7, 8, stream, NULL, NULL));
}

static void *launch_once(UNUSED void *nothing)
{
	launch("");
	return NULL;
}

/* Waits for the SIGUSR1 by which the stand-in CUPTI says that the launch hangs. */
STEP(hang_in_thread)
{
	pthread_t thread;
	sigset_t hung;
	int number;

	sigemptyset(&hung);
	sigaddset(&hung, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &hung, NULL);
	REQUIRE(pthread_create(&thread, NULL, launch_once, NULL) == 0);
	sigwait(&hung, &number);
	pthread_sigmask(SIG_UNBLOCK, &hung, NULL);
}

STEP(launch_per_thread)
{
	SUCCEED(cuLaunchKernel_ptsz(function, 2, 3, 4, 5, 6, 7, 8, stream, NULL, NULL));
}

STEP(launch_ex)
{
	CUlaunchConfig config = {12, 13, 14, 15, 16, 17, 18, stream, NULL, 0};

	SUCCEED(cuLaunchKernelEx(before_guard_page(&config, sizeof(config)), function, NULL, NULL));
}

STEP(launch_badly)
{
	printf("%d ", cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
	printf("%d\n", cuLaunchKernelEx(NULL, function, NULL, NULL));
}

/* Sizes are powers of two, so a sum of device times tells which took part. */
STEP(copy)
{
	CUdeviceptr a = (CUdeviceptr)on_device->a;
	CUdeviceptr b = (CUdeviceptr)on_device->b;
	char text[256] = "there and back";

	SUCCEED(cuMemsetD8Async(b, 0, 512, stream));
	SUCCEED(cuMemcpyHtoD(a, text, 16));
	SUCCEED(cuMemcpyDtoDAsync(b, a, 32, stream));
	SUCCEED(cuMemcpyPeerAsync(a + 256, context, b, context, 64, stream));
	SUCCEED(cuMemcpy(b + 256, a + 256, 128));
	memset(text, 0, sizeof(text));
	SUCCEED(cuMemcpyDtoH(text, b + 256, 256));
	puts(text);
}

STEP(pass_structs)
{
	CUipcMemHandle handle;
	CUdeviceptr address;

	for (size_t i = 0; i < sizeof(handle.reserved); i++)
		handle.reserved[i] = (char)('0' + i);
	SUCCEED(cuIpcOpenMemHandle(&address, handle, 1));
	SUCCEED(cuMemPrefetchAsync(address, 96, (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 5}, 7,
				   stream));
}

STEP(synchronise)
{
	printf("%d\n", cuStreamSynchronize(stream));
}

const struct step driver_steps[] = {
	{"init", init},
	{"version", version},
	{"function", get_function},
	{"compile", compile_function},
	{"kernel", get_kernel},
	{"kernel_to_function", kernel_to_function},
	{"first_function", first_function},
	{"first_kernel", first_kernel},
	{"replace_module", replace_module},
	{"launch", launch},
	{"hang_in_thread", hang_in_thread},
	{"launch_ptsz", launch_per_thread},
	{"launch_ex", launch_ex},
	{"launch_badly", launch_badly},
	{"copy", copy},
	{"structs", pass_structs},
	{"sync", synchronise},
	{0},
};
