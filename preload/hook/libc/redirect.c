#include "hook/libc/redirect.h"

#include "hook/patch.h"

#include <string.h>

static struct libc_hook *const *lists;

#define FOR_EACH_HOOK(hook) \
	for (size_t list = 0; lists[list]; list++) \
		for (struct libc_hook * (hook) = lists[list]; (hook)->name; (hook)++)

/* A filter on addresses. Every slot of every object is looked up, and this rejects nearly all of
 * them at once. */
static uint8_t filter[4096];

static uint8_t *filter_entry(uintptr_t address)
{
	return &filter[address / 16 % sizeof filter];
}

void libc_hooks_use(struct libc_hook *const *all)
{
	lists = all;
}

void libc_hook_set_original(struct libc_hook *hook, uintptr_t address)
{
	hook->original = pointer_at(address);
	*filter_entry(address) = 1;
}

uintptr_t libc_replacement_for(uintptr_t address)
{
	if (!address || !*filter_entry(address))
		return 0;
	FOR_EACH_HOOK(hook)
		if (address == (uintptr_t)hook->original || address == (uintptr_t)hook->duplicate)
			return (uintptr_t)hook->replacement;
	return 0;
}

uintptr_t libc_original_of(uintptr_t address)
{
	FOR_EACH_HOOK(hook)
		if (address == (uintptr_t)hook->replacement)
			return (uintptr_t)hook->original;
	return 0;
}

void redirect_symbols(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t))
{
	struct patcher patcher = {.object = object};
	for (Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end; symbol++) {
		uintptr_t to = elf_defines_function(symbol)
				       ? replacement_for(object->base + symbol->st_value)
				       : 0;
		if (to)
			patch_word(&patcher, &symbol->st_value, to - object->base);
	}
	patch_finish(&patcher);
}

bool is_part_of_libc(const struct elf_object *object)
{
	const char *soname = object->soname;
	return strcmp(soname, "libc.so.6") == 0 || strcmp(soname, "libdl.so.2") == 0 ||
	       strcmp(soname, "libpthread.so.0") == 0;
}

void libc_hooks_find(const struct elf_object *object)
{
	if (!is_part_of_libc(object))
		return;
	FOR_EACH_HOOK(hook) {
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, hook->name);
		if (!symbol || !elf_defines_function(symbol))
			continue;
		uintptr_t address = object->base + symbol->st_value;
		/* The copy in libpthread may only call libc's, which would lead back to us. */
		bool is_better = !hook->original || strcmp(object->soname, "libc.so.6") == 0;
		hook->duplicate = is_better ? hook->original : pointer_at(address);
		hook->original = is_better ? pointer_at(address) : hook->original;
		*filter_entry(address) = 1;
	}
}

void libc_hooks_install(const struct elf_object *object)
{
	if (is_part_of_libc(object))
		redirect_symbols(object, libc_replacement_for);
}
