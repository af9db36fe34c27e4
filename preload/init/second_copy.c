#include "init/second_copy.h"

#include "hook/patch.h"

#include <string.h>

struct copies {
	struct elf_object first;
	struct elf_object own;
};

static int find_copies(struct dl_phdr_info *info, size_t size, void *context)
{
	(void)size;
	struct copies *copies = context;
	copies->own = elf_object_from(info);
	elf_object_read(&copies->own);
	if (elf_object_contains(&copies->own, (uintptr_t)find_copies))
		return 1;
	if (!copies->first.soname && strcmp(copies->own.soname, "libdiagtrace.so") == 0)
		copies->first = copies->own;
	return 0;
}

bool defer_to_first_copy(void)
{
	struct copies copies = {0};
	dl_iterate_phdr(find_copies, &copies);
	if (!copies.first.soname)
		return false;
	const struct elf_symbols *symbols = &copies.own.symbols;
	struct patcher patcher = {.object = &copies.own};
	for (Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		const char *name = symbols->strings + symbol->st_name;
		if (!elf_symbol_address(&copies.own, name))
			continue;
		/* An older version may lack it. The loader ignores a symbol whose value is 0. */
		uintptr_t address = elf_symbol_address(&copies.first, name);
		patch_word(&patcher, &symbol->st_value, address ? address - copies.own.base : 0);
	}
	patch_finish(&patcher);
	return true;
}
