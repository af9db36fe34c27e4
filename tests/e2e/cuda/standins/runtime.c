#include "runtime.h"

#include <dlfcn.h>
#include <stdlib.h>

static __typeof__(cuGetProcAddress) *get_address;
static __typeof__(cuCtxGetCurrent) *get_context;
static __typeof__(cuKernelGetAttribute) *get_attribute;
static __typeof__(cuLaunchKernel) *launch;
static __typeof__(cuLaunchKernelEx) *launch_ex;
static CUkernel loaded;

static void *query(const char *name, int version)
{
	void *address = NULL;

	get_address(name, &address, version, CU_GET_PROC_ADDRESS_DEFAULT, NULL);
	return address;
}

/* Makes its queries in the real cudart's order: first an empty name, then cuGetProcAddress
 * itself. */
static bool find_driver(void)
{
	void *driver = dlopen("libcuda.so.1", RTLD_NOW);

	get_address = driver ? dlsym(driver, "cuGetProcAddress_v2") : NULL;
	if (!get_address || query("", 0))
		return false;
	get_address = query("cuGetProcAddress", 12000);
	get_context = query("cuCtxGetCurrent", 4000);
	get_attribute = query("cuKernelGetAttribute", 12000);
	launch = query("cuLaunchKernel", 4000);
	launch_ex = query("cuLaunchKernelEx", 11060);
	return true;
}

bool runtime_start(const struct kernel *kernel)
{
	if (loaded)
		return true;
	if (!find_driver())
		return false;

	__typeof__(cuInit) *init = query("cuInit", 2000);
	__typeof__(cuLibraryLoadData) *load = query("cuLibraryLoadData", 12000);
	__typeof__(cuLibraryGetKernel) *get_kernel = query("cuLibraryGetKernel", 12000);
	struct kernel image[KERNELS_IN_MODULE] = {*kernel};
	CUlibrary library;
	const char *ns = getenv("STANDIN_KERNEL_NS");

	if (ns)
		image[0].duration_ns = strtoull(ns, NULL, 10);
	return init(0) == CUDA_SUCCESS &&
	       load(&library, image, NULL, NULL, 0, NULL, NULL, 0) == CUDA_SUCCESS &&
	       get_kernel(&loaded, library, kernel->name) == CUDA_SUCCESS;
}

static bool call_getters(void)
{
	CUcontext context;
	int value;

	return get_context(&context) == CUDA_SUCCESS &&
	       get_attribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, loaded, 0) == CUDA_SUCCESS &&
	       get_attribute(&value, CU_FUNC_ATTRIBUTE_PTX_VERSION, loaded, 0) == CUDA_SUCCESS;
}

bool runtime_launch(CUstream stream, void *parameter)
{
	return call_getters() && launch((CUfunction)loaded, 1, 1, 1, 128, 1, 1, 0, stream,
					&parameter, NULL) == CUDA_SUCCESS;
}

bool runtime_launch_ex(CUstream stream, void *parameter)
{
	CUlaunchConfig config = {1, 1, 1, 128, 1, 1, 0, stream, NULL, 0};

	return call_getters() &&
	       launch_ex(&config, (CUfunction)loaded, &parameter, NULL) == CUDA_SUCCESS;
}
