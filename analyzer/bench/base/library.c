#include "bench/base/library.h"

#include "bench/base/address_limit.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/probe/library_probe.h"
#include "common/probe/system_library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void **handles;
static size_t handle_count;
static size_t listed_count; /* handles from the list come first, then the system's */
static void **linked;	    /* the handles, and the MKL layers loaded for them */
static size_t linked_count;

static bool load(const char *path, struct problem *problem)
{
	double room = address_space_left();
	void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
	if (!handle)
		return FAIL(problem, "cannot load %s", dlerror());
	for (size_t i = 0; i < handle_count; i++)
		if (handles[i] == handle)
			return true;
	if (!reserve_buffers(handle, room, problem))
		return false;
	APPEND(handles, handle_count, handle);
	APPEND(linked, linked_count, handle);
	return true;
}

void *library_load_beside(const char *path, const char *name, const char *suffix)
{
	char *sibling = format_text("%.*s%s%s", (int)(basename(path) - path), path, name, suffix);
	void *handle = dlopen(sibling, RTLD_LAZY | RTLD_GLOBAL);
	free(sibling);
	if (handle)
		APPEND(linked, linked_count, handle);
	return handle;
}

/* An MKL interface layer, such as libmkl_intel_lp64, does not list its core and threading layers as
 * dependencies. A program links those itself, and so must we. */
static void load_mkl_layers(const char *path)
{
	const char *name = basename(path);
	const char *suffix = strstr(name, ".so");
	const char *layer = getenv("MKL_THREADING_LAYER");
	if (!has_prefix(name, "libmkl_") || !strstr(name, "lp64") || !suffix ||
	    !library_load_beside(path, "libmkl_core", suffix))
		return;
	bool is_gnu = layer && strcasecmp(layer, "GNU") == 0;
	const char *runtime = is_gnu ? "libgomp.so.1" : "libiomp5.so";
	bool is_threaded =
		!(layer && strcasecmp(layer, "SEQUENTIAL") == 0) &&
		(library_load_beside(path, runtime, "") || library_load_beside("", runtime, "")) &&
		library_load_beside(path, is_gnu ? "libmkl_gnu_thread" : "libmkl_intel_thread",
				    suffix);
	if (!is_threaded)
		library_load_beside(path, "libmkl_sequential", suffix);
}

static bool load_listed(const char *list, bool lapack, struct problem *problem)
{
	char *copy = checked(strdup(list ? list : ""));
	char *rest = copy;
	bool loaded = true;
	for (const char *path; loaded && (path = strsep(&rest, ":"));) {
		if (!*path || (strstr(basename(path), "lapack") != NULL) != lapack)
			continue;
		load_mkl_layers(path);
		loaded = load(path, problem);
	}
	free(copy);
	return loaded;
}

/* Each BLAS is loaded first. A LAPACK loaded before it would bind to the system's BLAS. */
bool libraries_load(const char *list, struct problem *problem)
{
	bool loaded = load_listed(list, false, problem) && load_listed(list, true, problem);
	listed_count = handle_count;
	return loaded;
}

void *const *loaded_libraries(size_t *count)
{
	*count = linked_count;
	return linked;
}

void *library_symbol(const void *handle, const char *symbol)
{
	return dlsym((void *)handle, symbol);
}

static bool lapack_bypasses_blas(const void *handle)
{
	FOR_EACH_IMPLEMENTATION(known)
		if (known->lapack_bypasses_blas && library_is_of(library_symbol, handle, known))
			return true;
	return false;
}

static bool mentions(const void *handle, const char *symbol)
{
	return library_symbol(handle, symbol) != NULL;
}

const char *real_path(const char *path)
{
	char *real = realpath(path, NULL);
	const char *kept = intern_text(real ? real : path);
	free(real);
	return kept;
}

static void describe(void *handle, void *address, struct entry_point *entry)
{
	Dl_info file = {.dli_fname = ""};
	dladdr(address, &file);
	entry->path = real_path(file.dli_fname);
	const char *name = basename(file.dli_fname);
	memcpy(&entry->address, &address, sizeof address);
	entry->wide_integers |= soname_has_wide_integers(name);
	entry->results = fortran_results_of(name, mentions, handle);
	/* libmkl_rt chooses its integer width and calling convention from the environment. */
	if (entry->results == RESULTS_COMPLEX_UNKNOWN) {
		const char *layer = getenv("MKL_INTERFACE_LAYER");
		entry->wide_integers |= layer && strcasestr(layer, "ILP64");
		entry->results = layer && strcasestr(layer, "GNU") ? RESULTS_IN_REGISTERS
								   : RESULTS_COMPLEX_BY_POINTER;
	}
}

bool library_find_in(void *handle, const struct catalog_function *function,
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

static const char *path_of(void *handle)
{
	struct link_map *map = NULL;
	return real_path(dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "");
}

/* A file that defines the function itself comes before one that only depends on such a file. */
static bool find_in_loaded(const struct catalog_function *function, struct entry_point *entry)
{
	for (size_t i = 0; i < listed_count; i++)
		if (library_find_in(handles[i], function, entry) &&
		    entry->path == path_of(handles[i]))
			return true;
	for (size_t i = 0; i < handle_count; i++)
		if (library_find_in(handles[i], function, entry))
			return true;
	return false;
}

/* dgemm stands for the whole BLAS. */
static bool find_blas(void *handle, struct entry_point *entry)
{
	return library_find_in(handle, catalog_find("dgemm", strlen("dgemm")), entry);
}

/* Whether a listed BLAS has 64-bit integers but no 64 in its symbols. The system's LAPACK would
 * bind to it, and pass it 32-bit integers. */
static bool has_wide_blas_under_plain_names(void)
{
	struct entry_point blas;
	for (size_t i = 0; i < listed_count; i++)
		if (find_blas(handles[i], &blas) && blas.wide_integers &&
		    !strstr(blas.symbol, "64"))
			return true;
	return false;
}

bool library_is_fallback(const struct catalog_function *function, const struct entry_point *entry)
{
	bool is_listed = false;
	for (size_t i = 0; i < listed_count && entry->path; i++) {
		struct entry_point found;
		const char *path = path_of(handles[i]);
		is_listed |= library_find_in(handles[i], function, &found) &&
			     found.path == entry->path &&
			     (path == entry->path ||
			      is_system_library(parent_family_of(function), path) ||
			      !is_system_library(parent_family_of(function), entry->path));
	}
	return listed_count > 0 && entry->path && !is_listed;
}

const char *library_beneath(const struct catalog_function *function,
			    const struct entry_point *entry)
{
	if (!entry->path || catalog_family_of(function)->interface != INTERFACE_LAPACK)
		return NULL;
	struct entry_point blas = {0};
	void *handle = dlopen(entry->path, RTLD_LAZY | RTLD_NOLOAD);
	if (!handle)
		return NULL;
	/* Unless the file has a BLAS of its own, the first one that was loaded wins. */
	void *first = find_blas(handle, &blas) && blas.path != entry->path
			      ? dlsym(RTLD_DEFAULT, blas.symbol)
			      : NULL;
	const char *own = blas.path;
	if (first)
		describe(handle, first, &blas);
	/* OpenBLAS's LAPACK calls its own kernels for the commonest factorisations, whatever else
	 * is loaded. */
	size_t folder = basename(entry->path) - entry->path;
	bool uses_both = first && own != blas.path && lapack_bypasses_blas(handle) &&
			 strncmp(own, entry->path, folder) == 0;
	dlclose(handle);
	if (!uses_both)
		return blas.path;
	char *both = format_text("%s and %s", blas.path, own);
	const char *interned = intern_text(both);
	free(both);
	return interned;
}

bool library_find(const struct catalog_function *function, struct entry_point *entry,
		  struct problem *problem)
{
	const char *family = catalog_text(catalog_families[function->family].name);
	if (find_in_loaded(function, entry))
		return true;
	const char *system = system_library_path(family);
	if (system && has_wide_blas_under_plain_names())
		return FAIL(problem,
			    "%s is not in --lib, and the system's library has narrower integers; "
			    "add a 64-bit one to the list, after a colon",
			    catalog_text(function->symbol));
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
