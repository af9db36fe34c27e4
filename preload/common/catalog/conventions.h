/* How a library takes its integers and returns its results, as far as its soname and symbols
 * tell. */
#ifndef DIAGTRACE_COMMON_CATALOG_CONVENTIONS_H
#define DIAGTRACE_COMMON_CATALOG_CONVENTIONS_H

#include "common/catalog/libraries.h"

#include <stdbool.h>

bool soname_has_wide_integers(const char *soname);

/* `mentions` says whether the library defines or imports a symbol. */
enum fortran_results fortran_results_of(const char *soname,
					bool (*mentions)(const void *library, const char *symbol),
					const void *library);

#endif
