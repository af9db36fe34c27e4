/* Loading libraries, and finding a catalogued function in them under whatever spelling they use. */
#ifndef DIAGTRACE_BENCH_BASE_LIBRARY_H
#define DIAGTRACE_BENCH_BASE_LIBRARY_H

#include "bench/base/problem.h"
#include "common/catalog/catalog.h"
#include "common/catalog/conventions.h"

struct entry_point {
	void (*address)(void);
	const char *symbol;
	const char *path; /* the real path of the file that defines it */
	bool wide_integers;
	enum fortran_results results;
};

/* dlsym, in the form of a function_finder. */
void *library_symbol(const void *handle, const char *symbol);

/* For example, "blas" for a CBLAS function. */
static inline const char *parent_family_of(const struct catalog_function *function)
{
	return catalog_text(catalog_families[catalog_families[function->family].parent].name);
}

/* The resolved path, interned. A path that cannot be resolved is given back unchanged. */
const char *real_path(const char *path);

/* Loads a colon-separated list of files, or nothing for NULL. A process can load only one list,
 * since its symbols are global: other libraries' calls bind to them too. */
bool libraries_load(const char *list, struct problem *problem);

/* Looks in the listed libraries, and then in the system's library for the function's family. */
bool library_find(const struct catalog_function *function, struct entry_point *entry,
		  struct problem *problem);

bool library_find_in(void *handle, const struct catalog_function *function,
		     struct entry_point *entry);

/* Loads a part of a library from the folder of `path`. Gives its handle, or NULL. */
void *library_load_beside(const char *path, const char *name, const char *suffix);

/* Whether a list was given, and the system's library served the function in its place. */
bool library_is_fallback(const struct catalog_function *function, const struct entry_point *entry);

/* The file that a LAPACK routine's calls to the BLAS go to; NULL for other functions. */
const char *library_beneath(const struct catalog_function *function,
			    const struct entry_point *entry);

/* The handles from dlopen, in the order in which they are searched. */
void *const *loaded_libraries(size_t *count);

#endif
