#include "model/selection.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/catalog/match.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool matches(const char *pattern, const struct routine *routine)
{
	if (fnmatch(pattern, routine->name, FNM_CASEFOLD) == 0 ||
	    strcasecmp(pattern, routine->family) == 0)
		return true;
	return routine->catalog && catalog_match(pattern, routine->catalog) != CATALOG_NO_MATCH;
}

static bool matches_any(const char *patterns, const struct routine *routine)
{
	char *list = checked(strdup(patterns));
	char *rest = list;
	const char *pattern;
	while ((pattern = strsep(&rest, ", ")) && !matches(pattern, routine))
		;
	bool found = pattern != NULL;
	free(list);
	return found;
}

bool selection_has_routine(struct selection *selection, const struct routine *routine)
{
	static bool verdicts[] = {false, true};

	uint64_t key = hash_word(0, (uintptr_t)routine);
	bool *verdict = hash_table_find(&selection->verdicts, key, NULL, NULL);
	if (!verdict) {
		verdict = &verdicts[matches_any(selection->patterns, routine)];
		hash_table_add(&selection->verdicts, key, verdict);
		selection->has_matched |= *verdict;
	}
	return *verdict;
}
