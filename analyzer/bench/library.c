#include "bench/library.h"

#include "common/allocate.h"
#include "common/intern.h"
#include "common/system_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void **handles;
static size_t handle_count;

static bool load(const char *path, struct problem *problem)
{
	void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
	if (!handle)
		return FAIL(problem, "cannot load %s", dlerror());
	for (size_t i = 0; i < handle_count; i++)
		if (handles[i] == handle)
			return true;
	APPEND(handles, handle_count, handle);
	return true;
}

bool libraries_load(const char *list, struct problem *problem)
{
	char *copy = checked(strdup(list ? list : ""));
	char *rest = copy;
	bool loaded = true;
	for (const char *path; loaded && (path = strsep(&rest, ":"));)
		loaded = !*path || load(path, problem);
	free(copy);
	return loaded;
}

static bool mentions(const void *handle, const char *symbol)
{
	return dlsym((void *)handle, symbol) != NULL;
}

static void describe(void *handle, void *address, struct entry_point *entry)
{
	Dl_info file = {.dli_fname = ""};
	dladdr(address, &file);
	char *path = realpath(file.dli_fname, NULL);
	entry->path = intern_text(path ? path : file.dli_fname);
	free(path);
	const char *slash = strrchr(file.dli_fname, '/');
	const char *name = slash ? slash + 1 : file.dli_fname;
	memcpy(&entry->address, &address, sizeof address);
	entry->wide_integers |= soname_has_wide_integers(name);
	entry->results = fortran_results_of(name, mentions, handle);
	/* MKL's dispatcher takes its layer from the environment. */
	if (entry->results == RESULTS_COMPLEX_UNKNOWN) {
		const char *layer = getenv("MKL_INTERFACE_LAYER");
		entry->wide_integers |= layer && strcasestr(layer, "ILP64");
		entry->results = layer && strcasestr(layer, "GNU") ? RESULTS_IN_REGISTERS
								   : RESULTS_COMPLEX_BY_POINTER;
	}
}

static bool find_in(void *handle, const struct catalog_function *function,
		    struct entry_point *entry)
{
	static const char *const prefixes[] = {"", "scipy_"};
	static const char *const suffixes[] = {"_", "", "_64_", "64_", "_64"};

	for (size_t i = 0; i < COUNT(prefixes) * COUNT(suffixes); i++) {
		char symbol[128];
		struct catalog_spelling spelling;
		snprintf(symbol, sizeof symbol, "%s%s%s", prefixes[i / COUNT(suffixes)],
			 catalog_text(function->symbol), suffixes[i % COUNT(suffixes)]);
		bool is_spelling =
			catalog_recognise(symbol, &spelling) && spelling.function == function;
		void *address = is_spelling ? dlsym(handle, symbol) : NULL;
		if (address) {
			*entry = (struct entry_point){.symbol = intern_text(symbol),
						      .wide_integers = spelling.wide_integers};
			describe(handle, address, entry);
			return true;
		}
	}
	return false;
}

static bool find_in_loaded(const struct catalog_function *function, struct entry_point *entry)
{
	for (size_t i = 0; i < handle_count; i++)
		if (find_in(handles[i], function, entry))
			return true;
	return false;
}

bool library_find(const struct catalog_function *function, struct entry_point *entry,
		  struct problem *problem)
{
	const char *family = catalog_text(catalog_families[function->family].name);
	if (find_in_loaded(function, entry))
		return true;
	const char *system = system_library_path(family);
	if (!system)
		return FAIL(
			problem,
			"this machine has no %s library in the usual place; name one with --lib",
			family);
	return load(system, problem) &&
	       (find_in_loaded(function, entry) ||
		FAIL(problem, "%s is not in %s%s", catalog_text(function->symbol), system,
		     handle_count > 1 ? ", or in the other libraries loaded" : ""));
}
