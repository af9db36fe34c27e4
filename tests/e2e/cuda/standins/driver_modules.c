/* Modules and their kernels. A module takes the first free slot, so unloading one and loading
 * another reuses the addresses of its functions. */
#include "driver.h"

#include <string.h>

#define MAX_MODULES 32

/* A kernel's CUfunction is the address of its entry here, and its CUkernel is one more. */
static struct kernel modules[MAX_MODULES][KERNELS_IN_MODULE];

static bool is_library_kernel(const void *handle)
{
	return (uintptr_t)handle % 2 != 0;
}

const struct kernel *find_kernel(const void *handle)
{
	uintptr_t address = (uintptr_t)handle - is_library_kernel(handle);
	const struct kernel *kernel = (const struct kernel *)address;

	return address - (uintptr_t)modules < sizeof(modules) && kernel->name ? kernel : NULL;
}

/* Any PTX is taken for that of tests/gpu/workloads/spin.c and loops.c. */
static const struct kernel spin_image[KERNELS_IN_MODULE] = {
	{.name = "spin", .duration_ns = 1000000}, {.name = "brief", .duration_ns = 1000}};

static CUresult load(void **module, const void *image)
{
	if (!driver_is_usable("loading a module"))
		return CUDA_ERROR_NOT_INITIALIZED;
	if (memcmp(image, ".version", strlen(".version")) == 0)
		image = spin_image;
	for (size_t i = 0; i < MAX_MODULES; i++) {
		if (!modules[i][0].name) {
			*module = memcpy(modules[i], image, sizeof(modules[i]));
			return CUDA_SUCCESS;
		}
	}
	return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult look_up(void **handle, void *module, const char *name, bool as_library_kernel)
{
	struct kernel *kernels = module;

	for (size_t i = 0; i < KERNELS_IN_MODULE && kernels[i].name; i++) {
		if (strcmp(kernels[i].name, name) == 0) {
			*handle = (char *)&kernels[i] + as_library_kernel;
			return CUDA_SUCCESS;
		}
	}
	return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return load((void **)module, image);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, UNUSED CUjit_option *jit_options,
			   UNUSED void **jit_values, UNUSED unsigned jit_count,
			   UNUSED CUlibraryOption *options, UNUSED void **values,
			   UNUSED unsigned count)
{
	return load((void **)library, image);
}

CUresult cuModuleUnload(CUmodule module)
{
	memset(module, 0, sizeof(*modules));
	return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
	return look_up((void **)function, module, name, false);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
	return look_up((void **)kernel, library, name, true);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
	*function = (CUfunction)find_kernel(kernel);
	return *function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* These two give out kernel handles without the tracer seeing a name, as cudart's private tables
 * do. */
CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module)
{
	for (unsigned i = 0; i < count; i++)
		functions[i] = (CUfunction)((struct kernel *)module + i);
	return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library)
{
	for (unsigned i = 0; i < count; i++)
		kernels[i] = (CUkernel)((char *)((struct kernel *)library + i) + 1);
	return CUDA_SUCCESS;
}

static CUresult get_name(const char **name, const void *handle, bool of_library_kernel)
{
	const struct kernel *kernel = find_kernel(handle);

	if (!kernel || is_library_kernel(handle) != of_library_kernel)
		return CUDA_ERROR_INVALID_HANDLE;
	*name = kernel->name;
	return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
	return get_name(name, function, false);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
	return get_name(name, kernel, true);
}

CUresult cuKernelGetAttribute(int *value, UNUSED CUfunction_attribute attribute, CUkernel kernel,
			      UNUSED CUdevice device)
{
	*value = 1024;
	return find_kernel(kernel) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}
