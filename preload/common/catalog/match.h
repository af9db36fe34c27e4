/* How a pattern that a user gave selects catalogued functions. */
#ifndef DIAGTRACE_COMMON_CATALOG_MATCH_H
#define DIAGTRACE_COMMON_CATALOG_MATCH_H

#include "common/catalog/catalog.h"

enum catalog_match {
	CATALOG_NO_MATCH,
	CATALOG_MATCHES_FAMILY,
	CATALOG_MATCHES_NAME, /* as a glob in any letter case, or as a library would spell it */
};

enum catalog_match catalog_match(const char *pattern, const struct catalog_function *function);

#endif
