#include "features/gpu/cupti_library.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "hook/patch.h"
#include "runtime/critical.h"
#include "runtime/environment.h"
#include "runtime/modules.h"
#include "trampoline/thunks.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEM "libcupti"
#define RUNTIME "libcudart.so."
#define MOST_COPIES 8

static const struct release {
	int major;
	const char *soname;
} releases[] = {{13, STEM ".so.13"}, {12, STEM ".so.12"}, {11, STEM ".so.11.8"}, {0, STEM ".so"}};

struct search {
	cupti_attempt *attempt;
	int driver_major;
	int runtime_major; /* or 0 */
	size_t tried_count;
	void *tried[MOST_COPIES];
};

static char path[PATH_MAX];

static bool find(void *library, const char *name, void *function)
{
	uintptr_t address = behind_thunk((uintptr_t)dlsym(library, name));
	memcpy(function, &address, sizeof address);
	return address != 0;
}

static bool find_functions(void *library, struct cupti *cupti)
{
	return find(library, "cuptiSubscribe", &cupti->subscribe) &&
	       find(library, "cuptiUnsubscribe", &cupti->unsubscribe) &&
	       find(library, "cuptiGetCallbackName", &cupti->get_callback_name) &&
	       find(library, "cuptiEnableCallback", &cupti->enable_callback) &&
	       find(library, "cuptiActivityRegisterCallbacks", &cupti->register_buffers) &&
	       find(library, "cuptiActivityEnable", &cupti->enable_activity) &&
	       find(library, "cuptiActivityDisable", &cupti->disable_activity) &&
	       find(library, "cuptiActivityGetNextRecord", &cupti->next_record) &&
	       find(library, "cuptiActivityGetNumDroppedRecords", &cupti->count_dropped) &&
	       find(library, "cuptiActivityFlushPeriod", &cupti->set_flush_period) &&
	       find(library, "cuptiActivityFlushAll", &cupti->flush_all) &&
	       find(library, "cuptiGetGraphNodeId", &cupti->get_node_id);
}

/* `found` holds the base to look for. */
static int find_object(struct dl_phdr_info *info, size_t size, void *found)
{
	(void)size;
	struct elf_object *object = found;
	if (info->dlpi_addr != object->base)
		return 0;
	*object = elf_object_from(info);
	elf_object_read(object);
	return 1;
}

/* The loader would give our copy to anything that later needs its soname, but the program may need
 * a newer CUPTI. Drop the soname's first letter. The loader then searches as if we had loaded
 * nothing, and shares our copy only if it finds the same file. */
static void hide_soname(void *library)
{
	struct link_map *map;
	if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
		return;
	struct elf_object object = {.base = map->l_addr};
	if (!dl_iterate_phdr(find_object, &object))
		return;
	struct patcher patcher = {.object = &object};
	critical_enter();
	for (Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_SONAME)
			patch_word(&patcher, &entry->d_un.d_val, entry->d_un.d_val + 1);
	patch_finish(&patcher);
	critical_leave();
}

static bool was_tried(const struct search *search, const void *library)
{
	for (size_t i = 0; i < search->tried_count; i++)
		if (search->tried[i] == library)
			return true;
	return false;
}

/* These say whether the search is over. A copy that has been called is never unloaded, since the
 * driver may have kept its addresses. */
static bool try_path(struct search *search)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	struct cupti cupti;
	if (!library)
		return false;
	if (was_tried(search, library) || !find_functions(library, &cupti)) {
		dlclose(library);
		return false;
	}
	search->tried[search->tried_count++] = library;
	hide_soname(library);
	return search->attempt(&cupti) || search->tried_count == MOST_COPIES;
}

/* Finds the path and closes the library again. The loader remembers the name that opened a library,
 * so keeping this handle would defeat hide_soname. */
static bool find_on_loaders_path(const char *soname)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
	struct link_map *map;
	bool found = library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0;
	if (found)
		snprintf(path, sizeof path, "%s", map->l_name);
	if (library)
		dlclose(library);
	return found;
}

/* Tries each CUPTI soname in a folder, or on the loader's path if `folder` is NULL. The one that
 * matches the runtime comes first. Those newer than the driver are skipped, since it would refuse
 * them. */
static bool try_folder(struct search *search, const char *folder, size_t length,
		       const char *subfolder)
{
	for (size_t i = 0; i < 2 * COUNT(releases); i++) {
		const struct release *release = &releases[i % COUNT(releases)];
		bool is_runtimes = search->runtime_major && release->major == search->runtime_major;
		if (is_runtimes != (i < COUNT(releases)) || release->major > search->driver_major)
			continue;
		if (folder)
			snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, subfolder,
				 release->soname);
		if ((folder || find_on_loaders_path(release->soname)) && try_path(search))
			return true;
	}
	return false;
}

/* Wheels for CUDA 13 share a folder; those for 12 have one each, side by side. */
static bool try_beside(struct search *search, const struct module *module)
{
	const char *slash = strrchr(module->name, '/');
	size_t length = slash ? (size_t)(slash - module->name) : 0;
	return slash && (try_folder(search, module->name, length, "/") ||
			 try_folder(search, module->name, length, "/../../cuda_cupti/lib/"));
}

static bool try_beside_cuda_libraries(struct search *search, const struct module *driver)
{
	for (const struct module *module = modules_newest(); module; module = module->older)
		if (module->end && module != driver && has_prefix(module->soname, "libcu") &&
		    try_beside(search, module))
			return true;
	return false;
}

static bool try_toolkit(struct search *search)
{
	const char *root = environment_get("CUDA_HOME");
	root = root ? root : environment_get("CUDA_PATH");
	root = root ? root : "/usr/local/cuda";
	return try_folder(search, root, strlen(root), "/lib64/") ||
	       try_folder(search, root, strlen(root), "/extras/CUPTI/lib64/");
}

static void *open_the_programs_own(void)
{
	void *library = NULL;
	for (const struct module *module = modules_newest(); module && !library;
	     module = module->older)
		if (module->end && has_prefix(module->soname, STEM))
			library = dlopen(module->name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
	return library;
}

static int runtime_major(void)
{
	for (const struct module *module = modules_newest(); module; module = module->older)
		if (module->end && has_prefix(module->soname, RUNTIME))
			return (int)strtol(module->soname + strlen(RUNTIME), NULL, 10);
	return 0;
}

/* If the program has loaded a copy, no other is tried: two would fight over the driver. The
 * driver's folder comes last, since a distribution keeps its own, often older, copy there. */
void cupti_search(const struct module *driver, int driver_major, cupti_attempt *attempt)
{
	struct search search = {
		.attempt = attempt,
		.driver_major = driver_major ? driver_major : INT_MAX,
		.runtime_major = runtime_major(),
	};
	void *library = open_the_programs_own();
	struct cupti cupti;
	if (library && find_functions(library, &cupti))
		attempt(&cupti);
	else if (!library && !try_beside_cuda_libraries(&search, driver) &&
		 !try_folder(&search, NULL, 0, "") && !try_toolkit(&search))
		try_beside(&search, driver);
	/* Clear the error, or the program's next dlerror would report our failed attempts. */
	dlerror();
}
