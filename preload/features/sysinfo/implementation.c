#include "features/sysinfo/implementation.h"

#include "common/base/words.h"
#include "common/catalog/libraries.h"

#include <string.h>

/* The libraries that are known by a constant have far less read-only data than this, and searching
 * a larger segment would slow the program's start. */
#define LARGEST_SEARCH (4U << 20)

static bool defines(const struct elf_object *object, const char *name)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
	return symbol && elf_defines_function(symbol);
}

static bool uses(const struct elf_object *object, const char *name)
{
	return elf_find_symbol(&object->symbols, name) != NULL;
}

static bool lacks(const struct elf_object *object, const char *name)
{
	return !uses(object, name);
}

static bool holds_for_all(bool (*test)(const struct elf_object *object, const char *name),
			  const struct elf_object *object, uint32_t symbols)
{
	char name[WORD_SIZE];
	for (const char *list = catalog_text(symbols); copy_next_word(&list, name);)
		if (!test(object, name))
			return false;
	return true;
}

static bool has_symbols_of(const struct elf_object *object, const struct implementation *known)
{
	return known->defines && holds_for_all(defines, object, known->defines) &&
	       holds_for_all(uses, object, known->uses) &&
	       !(known->uses_any && holds_for_all(lacks, object, known->uses_any)) &&
	       holds_for_all(lacks, object, known->lacks);
}

static bool segment_has(const struct elf_object *object, const Elf64_Phdr *segment, uint32_t text)
{
	return memmem(pointer_at(object->base + segment->p_vaddr), segment->p_filesz,
		      catalog_text(text), strlen(catalog_text(text))) != NULL;
}

static const Elf64_Phdr *segment_with_constant(const struct elf_object *object, uint32_t text)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type == PT_LOAD && segment->p_flags == PF_R &&
		    segment->p_filesz <= LARGEST_SEARCH && segment_has(object, segment, text))
			return segment;
	}
	return NULL;
}

void recognise_implementation(const struct elf_object *object, struct library_info *library)
{
	FOR_EACH_IMPLEMENTATION(known) {
		if (!has_symbols_of(object, known))
			continue;
		if (known->constant) {
			const Elf64_Phdr *constants =
				segment_with_constant(object, known->constant);
			if (!constants)
				continue;
			/* A build without threads never reads the variable, so it lacks the name.
			 */
			library->is_serial =
				!segment_has(object, constants, known->thread_variable);
		}
		library->implementation = catalog_text(known->name);
		return;
	}
}
