#include "features/blind_spots/untraced_libraries.h"

#include "common/base/words.h"
#include "common/catalog/libraries.h"
#include "common/format/coverage.h"
#include "writer/definitions.h"

#include <string.h>

/* The whole list is written each time, since a later fact replaces an earlier one. */
void note_untraced_library(const char *soname)
{
	static bool is_loaded[CATALOG_MAX_UNTRACED];
	static char list[CATALOG_UNTRACED_NAMES_SIZE];

	size_t found = 0;
	while (catalog_untraced[found].name &&
	       !matches_any_glob(catalog_text(catalog_untraced[found].sonames), soname))
		found++;
	if (!catalog_untraced[found].name || is_loaded[found])
		return;
	is_loaded[found] = true;
	char *end = list;
	for (size_t i = 0; catalog_untraced[i].name; i++)
		if (is_loaded[i])
			end = stpcpy(end, catalog_text(catalog_untraced[i].name)) + 1;
	define_whole_late_fact(&(struct fact){COVERAGE_SECTION, COVERAGE_LIBRARIES, FACT_LIST, list,
					      (size_t)(end - list)});
}
