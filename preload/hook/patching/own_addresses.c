#include "hook/patching/own_addresses.h"

#include "common/base/words.h"
#include "common/probe/library_probe.h"
#include "hook/patching/stubs.h"

static bool binds_own_function(const struct elf_object *object, const struct elf_relocations *table)
{
	for (const Elf64_Rela *relocation = table->first; relocation < table->end; relocation++) {
		const Elf64_Sym *symbol = &object->symbols.first[ELF64_R_SYM(relocation->r_info)];
		if (elf_defines_function(symbol) && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
			return true;
	}
	return false;
}

static bool has_protected_function(const struct symbol_scan *symbol_scan)
{
	for (uint32_t i = 0; i < symbol_scan->symbols; i++)
		if (ELF64_ST_VISIBILITY(symbol_scan->found[i].symbol->st_other) == STV_PROTECTED)
			return true;
	return false;
}

static void *find_function(const void *object, const char *name)
{
	return pointer_at(elf_symbol_address(object, name));
}

static bool defines_all(const struct elf_object *object, uint32_t symbols)
{
	char name[WORD_SIZE];
	for (const char *list = catalog_text(symbols); copy_next_word(&list, name);)
		if (!find_function(object, name))
			return false;
	return true;
}

/* The catalog's implementations of the BLAS and LAPACK never compare a caller's pointer with a
 * function of their own. Most have a function that gives their version. The others export the
 * reference's helpers. */
static bool is_known_implementation(const struct elf_object *object)
{
	FOR_EACH_IMPLEMENTATION(known)
		if (library_is_of(find_function, object, known) ||
		    (known->unoptimised && defines_all(object, known->defines)))
			return true;
	return false;
}

/* Nor do the GPU vendors' libraries, which are also far too large to search at every start. */
static bool is_for_gpu(const struct symbol_scan *symbol_scan)
{
	for (uint32_t i = 0; i < catalog_family_count; i++)
		if (catalog_families[i].is_gpu &&
		    symbol_scan_has_family(symbol_scan, &catalog_families[i]))
			return true;
	return false;
}

/* -Bsymbolic-functions sets no flag. Its only sign is that the library never asks the loader for a
 * function of its own. */
bool may_compare_own_addresses(const struct elf_object *object,
			       const struct symbol_scan *symbol_scan)
{
	return CAN_PATCH && symbol_scan->is_library && !is_for_gpu(symbol_scan) &&
	       !is_known_implementation(object) &&
	       (has_protected_function(symbol_scan) ||
		(!binds_own_function(object, &object->plt_relocations) &&
		 !binds_own_function(object, &object->data_relocations)));
}
