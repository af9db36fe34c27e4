#include "common/catalog/match.h"

#include <fnmatch.h>
#include <strings.h>

enum catalog_match catalog_match(const char *pattern, const struct catalog_function *function)
{
	struct catalog_spelling spelling;
	if (fnmatch(pattern, catalog_text(function->name), FNM_CASEFOLD) == 0 ||
	    (catalog_recognise(pattern, &spelling) && spelling.function == function))
		return CATALOG_MATCHES_NAME;
	const struct catalog_family *family = &catalog_families[function->family];
	if (strcasecmp(pattern, catalog_text(family->name)) == 0 ||
	    strcasecmp(pattern, catalog_text(catalog_families[family->parent].name)) == 0)
		return CATALOG_MATCHES_FAMILY;
	return CATALOG_NO_MATCH;
}
