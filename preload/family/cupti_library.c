#include "family/cupti_library.h"

#include "common/count.h"
#include "common/prefix.h"
#include "hook/thunks.h"
#include "record/environment.h"
#include "record/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define STEM "libcupti"

static const char *const sonames[] = {STEM ".so.13", STEM ".so.12", STEM ".so.11.8", STEM ".so"};

static void *open_in(const char *folder, int length, const char *subfolder)
{
	static char path[PATH_MAX];

	void *library = NULL;
	for (size_t i = 0; i < COUNT(sonames) && !library; i++) {
		snprintf(path, sizeof path, "%.*s%s%s", length, folder, subfolder, sonames[i]);
		library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	}
	return library;
}

/* Two copies in one process would fight over the driver. */
static void *open_the_programs_own(void)
{
	void *library = NULL;
	for (const struct module *module = modules_newest(); module && !library;
	     module = module->older)
		if (module->end && has_prefix(module->soname, STEM))
			library = dlopen(module->name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
	return library;
}

/* Wheels for CUDA 13 share a folder; those for 12 have one each, side by side. */
static void *open_beside_cuda_libraries(void)
{
	void *library = NULL;
	for (const struct module *module = modules_newest(); module && !library;
	     module = module->older) {
		const char *slash = strrchr(module->name, '/');
		if (!slash || !module->end || !has_prefix(module->soname, "libcu"))
			continue;
		library = open_in(module->name, (int)(slash - module->name), "/");
		if (!library)
			library = open_in(module->name, (int)(slash - module->name),
					  "/../../cuda_cupti/lib/");
	}
	return library;
}

static void *open_in_toolkit(void)
{
	const char *root = environment_get("CUDA_HOME");
	root = root ? root : environment_get("CUDA_PATH");
	root = root ? root : "/usr/local/cuda";
	void *library = open_in(root, (int)strlen(root), "/lib64/");
	return library ? library : open_in(root, (int)strlen(root), "/extras/CUPTI/lib64/");
}

static bool find(void *library, const char *name, void *function)
{
	uintptr_t address = behind_thunk((uintptr_t)dlsym(library, name));
	memcpy(function, &address, sizeof address);
	return address != 0;
}

bool cupti_load(struct cupti *cupti)
{
	void *library = open_the_programs_own();
	library = library ? library : open_beside_cuda_libraries();
	library = library ? library : open_in("", 0, "");
	library = library ? library : open_in_toolkit();
	bool whole = library && find(library, "cuptiSubscribe", &cupti->subscribe) &&
		     find(library, "cuptiUnsubscribe", &cupti->unsubscribe) &&
		     find(library, "cuptiGetCallbackName", &cupti->get_callback_name) &&
		     find(library, "cuptiEnableCallback", &cupti->enable_callback) &&
		     find(library, "cuptiActivityRegisterCallbacks", &cupti->register_buffers) &&
		     find(library, "cuptiActivityEnable", &cupti->enable_activity) &&
		     find(library, "cuptiActivityDisable", &cupti->disable_activity) &&
		     find(library, "cuptiActivityGetNextRecord", &cupti->next_record) &&
		     find(library, "cuptiActivityGetNumDroppedRecords", &cupti->count_dropped) &&
		     find(library, "cuptiActivityFlushPeriod", &cupti->set_flush_period) &&
		     find(library, "cuptiActivityFlushAll", &cupti->flush_all);
	/* The program must not find our failed attempts. */
	dlerror();
	return whole;
}
