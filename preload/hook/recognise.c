#include "hook/recognise.h"

#include "common/catalog_tables.h"
#include "record/filter.h"
#include "record/memory.h"
#include "record/settings.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Hand-written C often has its own daxpy, ddot, dscal and idamax, taking values where BLAS takes
 * pointers, so bare names are weaker evidence. */
#define DECORATED_FUNCTIONS_NEEDED 4
#define FUNCTIONS_NEEDED 12
#define USUAL_SYMBOLS 16384
#define PREFETCH_DISTANCE 16
#define MANY_SYMBOLS 1000
#define CACHE_LINE 64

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

/* Only the part that is used takes memory. */
static struct recognised *room_for(size_t count)
{
	static struct recognised *room;
	static size_t capacity;

	if (count > capacity || !room) {
		if (room)
			munmap(room, capacity * sizeof *room);
		capacity = MAX(count, USUAL_SYMBOLS);
		room = memory_map(capacity * sizeof *room);
	}
	return room;
}

/* Reading a table in order takes far less time than missing the cache at each line of it in turn.
 */
static void bring_into_cache(const void *table, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE)
		(void)((const volatile char *)table)[at];
}

struct census recognise_library(const struct elf_symbols *symbols, const char *soname)
{
	static struct {
		struct distinct all;
		struct distinct decorated;
	} groups[CATALOG_MAX_FAMILIES];

	if (symbols->end - symbols->first > MANY_SYMBOLS)
		bring_into_cache(catalog_slots, catalog_slot_count * sizeof *catalog_slots);
	struct census census = {0};
	struct recognised *found = NULL;
	const char *routine = NULL;
	bool has_helper = false;
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		/* The table is in order of hash, so the names are scattered. */
		if (symbols->end - symbol > PREFETCH_DISTANCE)
			__builtin_prefetch(symbols->strings + symbol[PREFETCH_DISTANCE].st_name);
		struct catalog_spelling spelling;
		const char *name = symbols->strings + symbol->st_name;
		if (!elf_defines_function(symbol) || !catalog_recognise(name, &spelling))
			continue;
		if (census.symbols == 0) {
			census.found = found = room_for((size_t)(symbols->end - symbol));
			memset(groups, 0, sizeof groups);
		}
		if (!found)
			break;
		found[census.symbols++] = (struct recognised){symbol, spelling};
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

static bool mentions(const void *object, const char *symbol)
{
	return elf_find_symbol(&((const struct elf_object *)object)->symbols, symbol) != NULL;
}

void recognise_conventions(const struct elf_object *object, struct module *module)
{
	module->wide_integers = soname_has_wide_integers(object->soname);
	for (uint32_t i = 0; settings.check_nan && i < catalog_family_count; i++)
		module->is_linear_algebra |=
			!catalog_families[i].is_gpu &&
			soname_is_among(catalog_text(catalog_families[i].sonames), object->soname);
	module->results = fortran_results_of(object->soname, mentions, object);
}
