#include "bench/gpu/driver.h"

#include "bench/base/library.h"
#include "common/base/allocate.h"
#include "common/base/count.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define CUDA_STUB_LIBRARY 34
#define CUDA_NO_DEVICE 100

static struct driver driver;
static struct {
	int (*initialise)(unsigned flags);
	int (*get_device)(int *device, int ordinal);
	int (*retain_context)(void **context, int device);
	int (*set_context)(void *context);
	int (*create_event)(void **event, unsigned flags);
	int (*name_error)(int status, const char **name);
} set_up;

static bool find_functions(void *library, struct problem *problem)
{
	const struct {
		const char *symbol;
		void *slot;
	} functions[] = {
		{"cuInit", &set_up.initialise},
		{"cuDeviceGet", &set_up.get_device},
		{"cuDevicePrimaryCtxRetain", &set_up.retain_context},
		{"cuCtxSetCurrent", &set_up.set_context},
		{"cuEventCreate", &set_up.create_event},
		{"cuGetErrorName", &set_up.name_error},
		{"cuMemAlloc_v2", &driver.allocate},
		{"cuMemFree_v2", &driver.release},
		{"cuMemcpyHtoD_v2", &driver.upload},
		{"cuMemcpyDtoH_v2", &driver.download},
		{"cuMemcpyDtoDAsync_v2", &driver.copy},
		{"cuEventRecord", &driver.record},
		{"cuEventSynchronize", &driver.wait},
		{"cuEventElapsedTime", &driver.elapsed},
	};
	for (size_t i = 0; i < COUNT(functions); i++) {
		void *address = dlsym(library, functions[i].symbol);
		if (!address)
			return FAIL(problem, "the NVIDIA driver lacks %s", functions[i].symbol);
		memcpy(functions[i].slot, &address, sizeof address);
	}
	return true;
}

bool driver_check(int status, const char *doing, struct problem *problem)
{
	const char *name = NULL;
	if (status == 0)
		return true;
	if (set_up.name_error(status, &name) != 0 || !name)
		return FAIL(problem, "the NVIDIA driver gave error %d while %s", status, doing);
	return FAIL(problem, "the NVIDIA driver gave %s while %s", name, doing);
}

static bool make_context(struct problem *problem)
{
	int device;
	void *context;
	int status = set_up.initialise(0);
	if (status == CUDA_NO_DEVICE)
		return FAIL(problem, "the NVIDIA driver finds no GPU");
	if (status == CUDA_STUB_LIBRARY)
		return FAIL(problem, "no NVIDIA driver: libcuda.so.1 is the toolkit's stub");
	return driver_check(status, "starting", problem) &&
	       driver_check(set_up.get_device(&device, 0), "finding a GPU", problem) &&
	       driver_check(set_up.retain_context(&context, device), "making a context", problem) &&
	       driver_check(set_up.set_context(context), "making a context", problem) &&
	       driver_check(set_up.create_event(&driver.start, 0), "making an event", problem) &&
	       driver_check(set_up.create_event(&driver.stop, 0), "making an event", problem);
}

const struct driver *driver_start(struct problem *problem)
{
	static bool is_started;

	if (is_started)
		return &driver;
	void *library = dlopen("libcuda.so.1", RTLD_NOW);
	is_started = library ? find_functions(library, problem) && make_context(problem)
			     : FAIL(problem, "no NVIDIA driver: %s", dlerror());
	return is_started ? &driver : NULL;
}

/* Without a toolkit's development files, only the name with a version exists. */
static void *open_in(const char *root, const char *stem, int stem_length)
{
	static const char *const versions[] = {".13", ".12", ".11", ".10", ".9", ".8", ""};
	void *library = NULL;
	for (size_t i = 0; i < COUNT(versions) && !library; i++) {
		char *path = format_text("%s%s%.*s%s", root, *root ? "/lib64/" : "", stem_length,
					 stem, versions[i]);
		library = dlopen(path, RTLD_LAZY);
		free(path);
	}
	return library;
}

static void *having(void *library, const char *symbol)
{
	return library && dlsym(library, symbol) ? library : NULL;
}

/* The file that defines the symbol. Under libdiagtrace, dlsym gives a thunk that is in none of
 * NVIDIA's files, so the library that was opened is named instead. */
static const char *path_of(void *library, const char *symbol)
{
	Dl_info file = {.dli_fname = ""};
	struct link_map *opened = NULL;
	dlinfo(library, RTLD_DI_LINKMAP, (void *)&opened);
	bool is_named = dladdr(dlsym(library, symbol), &file) && file.dli_sname &&
			strcmp(file.dli_sname, symbol) == 0;
	return real_path(is_named || !opened ? file.dli_fname : opened->l_name);
}

void *gpu_library_with(const struct catalog_function *function, const char *list, const char **path,
		       struct problem *problem)
{
	const char *symbol = catalog_text(function->symbol);
	const char *stem = catalog_text(catalog_families[function->family].sonames);
	int stem_length = (int)strcspn(stem, "*,");
	const char *roots[] = {"", getenv("CUDA_HOME"), "/usr/local/cuda"};
	void *library = NULL;
	char *copy = checked(strdup(list ? list : ""));
	char *rest = copy;
	for (const char *file; !library && (file = strsep(&rest, ":"));)
		library = *file ? having(dlopen(file, RTLD_LAZY), symbol) : NULL;
	free(copy);
	for (size_t i = 0; i < COUNT(roots) && !library; i++)
		library = roots[i] ? having(open_in(roots[i], stem, stem_length), symbol) : NULL;
	if (library)
		*path = path_of(library, symbol);
	else
		(void)FAIL(problem,
			   "%.*s is not on the loader's path, in CUDA_HOME or in /usr/local/cuda; "
			   "name it with --lib",
			   stem_length, stem);
	return library;
}
