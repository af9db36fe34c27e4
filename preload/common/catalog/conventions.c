#include "common/catalog/conventions.h"

#include "common/base/words.h"
#include "common/catalog/lists.h"

bool soname_has_wide_integers(const char *soname)
{
	return matches_any_glob(catalog_wide_sonames, soname);
}

enum fortran_results fortran_results_of(const char *soname,
					bool (*mentions)(const void *library, const char *symbol),
					const void *library)
{
	for (const struct convention *each = catalog_conventions; each->name; each++) {
		if (matches_any_glob(catalog_text(each->sonames), soname))
			return each->results;
		char symbol[WORD_SIZE];
		for (const char *list = catalog_text(each->uses_any);
		     copy_next_word(&list, symbol);)
			if (mentions(library, symbol))
				return each->results;
	}
	return RESULTS_IN_REGISTERS;
}
