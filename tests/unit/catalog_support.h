/* Finding what the catalog must have. Each fails the test if it is not there. */
#ifndef DIAGTRACE_TEST_CATALOG_SUPPORT_H
#define DIAGTRACE_TEST_CATALOG_SUPPORT_H

#include <criterion/criterion.h>
#include <string.h>

#include "common/catalog.h"

static inline const struct catalog_function *find(const char *symbol)
{
	const struct catalog_function *function = catalog_find(symbol, strlen(symbol));

	cr_assert_not_null(function, "%s", symbol);
	return function;
}

static inline size_t position(const struct catalog_function *function, const char *name)
{
	for (size_t i = 0; i < function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(function)[i].name), name) == 0)
			return i;
	cr_assert_fail("%s has no %s", catalog_text(function->symbol), name);
	return 0;
}

#endif
