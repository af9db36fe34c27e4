#include "hook/recognise.h"

#include "record/filter.h"

#include <fnmatch.h>
#include <string.h>

/* Hand-written C often has its own daxpy, ddot, dscal and idamax, taking values where BLAS takes
 * pointers, so bare names are weaker evidence. */
#define DECORATED_FUNCTIONS_NEEDED 4
#define FUNCTIONS_NEEDED 12

struct distinct {
	const struct catalog_function *functions[FUNCTIONS_NEEDED];
	unsigned count;
};

static void count_once(struct distinct *seen, const struct catalog_function *function)
{
	if (seen->count == FUNCTIONS_NEEDED)
		return;
	for (unsigned i = 0; i < seen->count; i++)
		if (seen->functions[i] == function)
			return;
	seen->functions[seen->count++] = function;
}

static bool group_has_soname(unsigned group, const char *soname)
{
	for (uint32_t i = 0; i < catalog_family_count; i++)
		if (catalog_families[i].group == group &&
		    soname_is_among(catalog_text(catalog_families[i].sonames), soname))
			return true;
	return false;
}

struct census recognise_library(const struct elf_symbols *symbols, const char *soname)
{
	static struct {
		struct distinct all;
		struct distinct decorated;
	} groups[CATALOG_MAX_FAMILIES];

	struct census census = {0};
	const char *routine = NULL;
	bool has_helper = false;
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		struct catalog_spelling spelling;
		const char *name = symbols->strings + symbol->st_name;
		if (!elf_defines_function(symbol) || !catalog_recognise(name, &spelling))
			continue;
		if (census.symbols++ == 0)
			memset(groups, 0, sizeof groups);
		const struct catalog_function *function = spelling.function;
		unsigned group = catalog_families[function->family].group;
		count_once(&groups[group].all, function);
		if (spelling.bare)
			continue;
		count_once(&groups[group].decorated, function);
		if (catalog_families[function->family].is_gpu)
			continue;
		has_helper |= (function->flags & (CATALOG_OFF_BY_DEFAULT | CATALOG_NO_BENCH)) != 0;
		if (!routine && function->flops != CATALOG_NO_EXPRESSION)
			routine = name;
	}

	for (uint32_t group = 0; census.symbols > 0 && group < catalog_family_count; group++)
		if (groups[group].all.count == FUNCTIONS_NEEDED ||
		    groups[group].decorated.count >= DECORATED_FUNCTIONS_NEEDED ||
		    (groups[group].all.count > 0 && group_has_soname(group, soname)))
			census.groups |= 1U << group;
	census.supported_routine = has_helper ? routine : NULL;
	return census;
}

static bool is_of_generation(const struct elf_object *object,
			     const struct catalog_replacement *replacement)
{
	const Elf64_Sym *mark =
		elf_find_symbol(&object->symbols, catalog_text(replacement->exports));
	return (mark && elf_defines_function(mark)) ||
	       soname_is_among(catalog_text(replacement->sonames), object->soname);
}

const struct catalog_function *recognise_form(const struct elf_object *object,
					      const struct catalog_function *function)
{
	for (uint32_t i = 0; i < catalog_replacement_count; i++)
		if (&catalog_functions[catalog_replacements[i].replaced] == function &&
		    is_of_generation(object, &catalog_replacements[i]))
			return &catalog_functions[catalog_replacements[i].function];
	return function;
}

static bool matches_any(const char *const *globs, const char *soname)
{
	while (*globs && fnmatch(*globs, soname, 0) != 0)
		globs++;
	return *globs != NULL;
}

static bool mentions_any(const char *const *names, const struct elf_object *object)
{
	while (*names && !elf_find_symbol(&object->symbols, *names))
		names++;
	return *names != NULL;
}

void recognise_conventions(const struct elf_object *object, struct module *module)
{
	static const char *const wide_sonames[] = {
		"lib*blas64[._-]*", "lib*lapack64[._-]*", "lib*lapacke64[._-]*",
		"libblis64[._-]*",  "lib*_ilp64[._-]*",	  NULL,
	};
	static const char *const switchable_sonames[] = {"libmkl_rt[.-]*", NULL};
	static const char *const gnu_mkl_sonames[] = {"libmkl_gf_*", NULL};
	static const char *const mkl_symbols[] = {"MKL_Get_Version", "mkl_get_version", NULL};
	static const char *const f2c_symbols[] = {"s_wsfe", "d_cnjg", "r_cnjg", NULL};

	module->wide_integers = matches_any(wide_sonames, object->soname);
	if (matches_any(switchable_sonames, object->soname))
		module->results = RESULTS_COMPLEX_UNKNOWN;
	else if (mentions_any(mkl_symbols, object) && !matches_any(gnu_mkl_sonames, object->soname))
		module->results = RESULTS_COMPLEX_BY_POINTER;
	else if (mentions_any(f2c_symbols, object))
		module->results = RESULTS_AS_F2C;
}
