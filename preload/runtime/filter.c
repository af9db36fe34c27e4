#include "runtime/filter.h"

#include "common/catalog/match.h"
#include "runtime/settings.h"

#include <string.h>

static char pattern[256];

/* Moves the next item of a list into `pattern`. */
static bool next_pattern(const char **list)
{
	*list += strspn(*list, PATTERN_SEPARATORS);
	size_t length = strcspn(*list, PATTERN_SEPARATORS);
	size_t kept = length < sizeof pattern ? length : sizeof pattern - 1;
	memcpy(pattern, *list, kept);
	pattern[kept] = '\0';
	*list += length;
	return length > 0;
}

static enum catalog_match match_list(const char *list, const struct catalog_function *function)
{
	enum catalog_match best = CATALOG_NO_MATCH;
	while (best != CATALOG_MATCHES_NAME && next_pattern(&list)) {
		enum catalog_match match = catalog_match(pattern, function);
		best = match > best ? match : best;
	}
	return best;
}

bool filter_selects(const struct catalog_function *function)
{
	if (settings.exclude && match_list(settings.exclude, function) != CATALOG_NO_MATCH)
		return false;
	enum catalog_match match =
		settings.include ? match_list(settings.include, function) : CATALOG_MATCHES_FAMILY;
	return match >= (function->flags & CATALOG_OFF_BY_DEFAULT ? CATALOG_MATCHES_NAME
								  : CATALOG_MATCHES_FAMILY);
}

const char *filter_first_unmatched(const char *patterns)
{
	while (next_pattern(&patterns)) {
		uint32_t i = 0;
		while (i < catalog_function_count &&
		       catalog_match(pattern, &catalog_functions[i]) == CATALOG_NO_MATCH)
			i++;
		if (i == catalog_function_count)
			return pattern;
	}
	return NULL;
}
