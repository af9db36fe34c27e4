#include "hook/named/refusals.h"

#include "common/base/words.h"
#include "common/catalog/lists.h"
#include "hook/libc/redirect.h"

#include <sys/auxv.h>

/* STO_AARCH64_VARIANT_PCS, which glibc 2.28's headers lack. No other processor of ours uses it. */
#define VARIANT_CONVENTION 0x80

static bool defines(const struct elf_object *object, const char *name)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
	return symbol && elf_defines_function(symbol);
}

const char *refusal_of_object(const struct elf_object *object)
{
	if (object->base == getauxval(AT_BASE))
		return "it is part of the dynamic loader";
	if (!is_part_of_libc(object) && defines(object, "malloc"))
		return "its library replaces malloc, and may call it with a lock held";
	return NULL;
}

const char *refusal_of_symbol(const struct elf_object *object, const Elf64_Sym *symbol,
			      const struct elf_object *preload)
{
	const char *name = object->symbols.strings + symbol->st_name;
	if (matches_any_glob(catalog_stack_switching_functions, name))
		return "it does not return once to its caller, as a wrapper needs";
	if (matches_any_glob(catalog_caller_reading_functions, name))
		return "it depends on its caller's address or stack";
	if (matches_any_glob(catalog_allocating_functions, name) ||
	    elf_find_symbol(&preload->symbols, name))
		return "the tracer itself calls it";
	if (symbol->st_other & VARIANT_CONVENTION)
		return "it uses the vector or SVE calling convention";
	return NULL;
}
