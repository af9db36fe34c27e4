#include "hook/recognise.h"

#include "common/base/words.h"
#include "runtime/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* How many functions of a group make an object a library. Hand-written C often has its own daxpy,
 * ddot, dscal and idamax, taking values where BLAS takes pointers, so undecorated names are weaker
 * evidence. */
#define DECORATED_FUNCTIONS_NEEDED 4
#define FUNCTIONS_NEEDED 12
#define USUAL_SYMBOLS 16384
#define BATCH_SIZE 64
#define MANY_SYMBOLS 1000
#define LONGEST_STUB 16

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
		    matches_any_glob(catalog_text(catalog_families[i].sonames), soname))
			return true;
	return false;
}

/* A buffer that every scan reuses. It is mapped, so only the pages that are used take memory. */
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

/* Goes through the symbols that may be catalogued, a batch at a time: testing each by itself would
 * mispredict a branch at every other. */
struct candidates {
	const struct elf_symbols *symbols;
	const Elf64_Sym *batch;
	const Elf64_Sym *next_batch;
	uint64_t left; /* a bit for each symbol of the batch */
};

static void read_batch(struct candidates *candidates)
{
	const struct elf_symbols *symbols = candidates->symbols;
	const Elf64_Sym *batch = candidates->batch = candidates->next_batch;
	size_t count = MIN((size_t)(symbols->end - batch), BATCH_SIZE);
	uint64_t chosen = symbols->hashes ? 0 : UINT64_MAX >> (BATCH_SIZE - count);
	for (size_t i = 0; symbols->hashes && i < count; i++)
		chosen |= (uint64_t)catalog_may_recognise(
				  symbols->hashes[batch - symbols->first_hashed + i])
			  << i;
	candidates->left = chosen;
	candidates->next_batch += count;
	/* The table is in order of hash, so the names are scattered. */
	for (; chosen; chosen &= chosen - 1)
		__builtin_prefetch(symbols->strings + batch[__builtin_ctzll(chosen)].st_name);
}

static const Elf64_Sym *next_candidate(struct candidates *candidates)
{
	while (!candidates->left && candidates->next_batch < candidates->symbols->end)
		read_batch(candidates);
	uint64_t left = candidates->left;
	candidates->left &= left - 1;
	return left ? candidates->batch + __builtin_ctzll(left) : NULL;
}

/* A bit for each function of the catalog. */
struct function_set {
	uint8_t bits[(UINT16_MAX + 1) / 8];
};

/* Whether a full symbol table holds a real copy of a catalogued function. SciPy's modules have a
 * short stub for each routine, which only jumps to the one that they import. */
static bool is_linked_function(const Elf64_Sym *symbol, const char *name,
			       const struct function_set *imports,
			       struct catalog_spelling *spelling)
{
	if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
	    !catalog_recognise(name, spelling))
		return false;
	/* Another library's helper, such as the one that gives its version, may well be short. */
	bool is_helper = (spelling->function->flags & CATALOG_OFF_BY_DEFAULT) &&
			 !catalog_is_linear_algebra(spelling->function);
	if (symbol->st_size > 0 && symbol->st_size <= LONGEST_STUB && !is_helper)
		return false;
	return !isset(imports->bits, spelling->function - catalog_functions);
}

/* `imports_or_null` is given when the symbols are a file's full table, and not its dynamic one. */
static struct symbol_scan scan_symbols(const struct elf_symbols *symbols, const char *soname,
				       const struct function_set *imports_or_null)
{
	static struct {
		struct distinct all;
		struct distinct decorated;
	} groups[CATALOG_MAX_FAMILIES];

	if (symbols->hashes && symbols->end - symbols->first > MANY_SYMBOLS)
		catalog_warm_up();
	struct symbol_scan symbol_scan = {0};
	struct recognised *found = NULL;
	const char *routine = NULL;
	bool has_helper = false;
	struct candidates candidates = {.symbols = symbols,
					.next_batch = symbols->hashes ? symbols->first_hashed
								      : symbols->first};
	for (const Elf64_Sym *symbol; (symbol = next_candidate(&candidates));) {
		struct catalog_spelling spelling;
		const char *name = symbols->strings + symbol->st_name;
		if (imports_or_null
			    ? !is_linked_function(symbol, name, imports_or_null, &spelling)
			    : !elf_defines_function(symbol) || !catalog_recognise(name, &spelling))
			continue;
		if (symbol_scan.symbols == 0) {
			symbol_scan.found = found = room_for((size_t)(symbols->end - symbol));
			memset(groups, 0, catalog_family_count * sizeof *groups);
		}
		if (!found)
			break;
		found[symbol_scan.symbols++] = (struct recognised){symbol, spelling};
		const struct catalog_function *function = spelling.function;
		unsigned group = catalog_families[function->family].group;
		count_once(&groups[group].all, function);
		if (spelling.bare)
			continue;
		count_once(&groups[group].decorated, function);
		if (!catalog_is_linear_algebra(function))
			continue;
		has_helper |= (function->flags & (CATALOG_OFF_BY_DEFAULT | CATALOG_NO_BENCH)) != 0;
		if (!routine && function->flops != CATALOG_NO_EXPRESSION)
			routine = name;
	}

	for (uint32_t group = 0; symbol_scan.symbols > 0 && group < catalog_family_count; group++)
		if (groups[group].all.count == FUNCTIONS_NEEDED ||
		    groups[group].decorated.count >= DECORATED_FUNCTIONS_NEEDED ||
		    (groups[group].all.count > 0 && group_has_soname(group, soname))) {
			setbit(symbol_scan.groups, group);
			symbol_scan.is_library = true;
		}
	symbol_scan.supported_routine = has_helper ? routine : NULL;
	return symbol_scan;
}

struct symbol_scan recognise_library(const struct elf_symbols *symbols, const char *soname)
{
	return scan_symbols(symbols, soname, NULL);
}

struct symbol_scan recognise_linked_library(const struct elf_symbols *symbols,
					    const struct elf_symbols *dynamic)
{
	static struct function_set imports;

	memset(&imports, 0, sizeof imports);
	struct catalog_spelling spelling;
	for (const Elf64_Sym *symbol = dynamic->first; symbol < dynamic->end; symbol++)
		if (symbol->st_shndx == SHN_UNDEF &&
		    catalog_recognise(dynamic->strings + symbol->st_name, &spelling))
			setbit(imports.bits, spelling.function - catalog_functions);
	return scan_symbols(symbols, "", &imports);
}

static bool is_of_generation(const struct elf_object *object,
			     const struct catalog_replacement *replacement)
{
	const Elf64_Sym *mark =
		elf_find_symbol(&object->symbols, catalog_text(replacement->exports));
	return (mark && elf_defines_function(mark)) ||
	       matches_any_glob(catalog_text(replacement->sonames), object->soname);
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
	for (uint32_t i = 0; i < catalog_family_count; i++)
		module->is_linear_algebra |=
			catalog_families[i].interface != INTERFACE_OTHER &&
			matches_any_glob(catalog_text(catalog_families[i].sonames), object->soname);
	module->results = fortran_results_of(object->soname, mentions, object);
}
