#include "features/source_lines/interpreter.h"

#include "hook/scan.h"

static struct {
	struct elf_object *objects;
	size_t count;
	const struct elf_object *home;
} search;

/* The program comes first, since it may hold the copy of a variable that its interpreter uses. */
uintptr_t interpreter_symbol(const char *name)
{
	uintptr_t address = scan_startup_symbol(name);
	address = address ? address : elf_symbol_address(search.home, name);
	for (size_t i = 0; i < search.count && !address; i++) {
		elf_object_read(&search.objects[i]);
		address = elf_symbol_address(&search.objects[i], name);
	}
	return address;
}

void interpreter_symbols_use(const struct elf_object *home, struct elf_object *objects,
			     size_t count)
{
	search.home = home;
	search.objects = objects;
	search.count = count;
}
