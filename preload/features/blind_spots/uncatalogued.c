#include "features/blind_spots/uncatalogued.h"

#include "common/base/hash.h"
#include "common/base/words.h"
#include "common/catalog/libraries.h"
#include "common/catalog/lists.h"
#include "common/format/blind_spot.h"
#include "runtime/message.h"
#include "writer/definitions.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MOST_NAMES 4096
#define LIST_SIZE 2048

/* A set of names. All are counted, but only those that fit are listed. */
struct names {
	unsigned count;
	uint64_t hashes[MOST_NAMES];
	size_t length;
	char list[LIST_SIZE];
};

static struct names imports;
static struct names importers;

static bool add_if_new(struct names *names, const char *name)
{
	size_t size = strlen(name) + 1;
	uint64_t hash = hash_bytes(0, name, size);
	for (unsigned i = 0; i < names->count; i++)
		if (names->hashes[i] == hash)
			return false;
	if (names->count == MOST_NAMES)
		return false;
	names->hashes[names->count++] = hash;
	if (size <= sizeof names->list - names->length) {
		memcpy(names->list + names->length, name, size);
		names->length += size;
	}
	return true;
}

static bool is_partly_catalogued(struct elf_object *object)
{
	elf_object_read(object);
	return matches_any_glob(catalog_partly_catalogued_sonames, object->soname);
}

static bool computes(const char *name, const struct elf_object *importer)
{
	for (const struct uncatalogued_api *api = catalog_uncatalogued; api->name; api++)
		if (matches_any_glob(catalog_text(api->functions), name))
			return !matches_any_glob(catalog_computes_nothing, name) &&
			       !matches_any_glob(catalog_text(api->front_ends), importer->soname);
	return false;
}

/* The name may be the program's own, or a weak import that this release does not have. */
static bool library_defines(struct elf_object *objects, size_t count, const char *name)
{
	for (struct elf_object *object = objects; object < objects + count; object++) {
		elf_object_read(object);
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
		if (symbol && elf_defines_function(symbol) && is_partly_catalogued(object))
			return true;
	}
	return false;
}

static void examine(const struct elf_object *importer, struct elf_object *objects, size_t count)
{
	const struct elf_symbols *symbols = &importer->symbols;
	unsigned known = imports.count;
	const char *example = NULL;
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		const char *name = symbols->strings + symbol->st_name;
		struct catalog_spelling spelling;
		if (symbol->st_shndx == SHN_UNDEF && computes(name, importer) &&
		    !catalog_recognise(name, &spelling) && library_defines(objects, count, name) &&
		    add_if_new(&imports, name) && !example)
			example = name;
	}
	if (!example)
		return;
	const char *file = *importer->name ? importer->soname : program_invocation_short_name;
	add_if_new(&importers, file);
	char others[24] = "";
	if (imports.count - known > 1)
		(void)snprintf(others, sizeof others, " and %u more", imports.count - known - 1);
	message(MESSAGE_WARNING, "%s imports %s%s, " UNCATALOGUED_CAUSE, file, example, others);
}

/* These facts replace the ones that were written before. */
static void define_facts(void)
{
	char count[16];
	(void)snprintf(count, sizeof count, "%u", imports.count);
	define_late_fact(BLIND_SPOT_SECTION, UNCATALOGUED_COUNT, FACT_NUMBER, count);
	define_whole_late_fact(&(struct fact){BLIND_SPOT_SECTION, UNCATALOGUED_IMPORTERS, FACT_LIST,
					      importers.list, importers.length});
	define_whole_late_fact(&(struct fact){BLIND_SPOT_SECTION, UNCATALOGUED_FUNCTIONS, FACT_LIST,
					      imports.list, imports.length});
}

void note_uncatalogued_imports(struct elf_object *objects, size_t first_new, size_t count)
{
	static bool has_such_library;

	/* An object that binds lazily may have come before the library that it imports from. */
	size_t first = first_new;
	for (size_t i = first_new; i < count; i++) {
		if (is_partly_catalogued(&objects[i])) {
			has_such_library = true;
			first = 0;
		}
	}
	if (!has_such_library)
		return;
	unsigned known = imports.count;
	/* What one such library asks of another is part of the call that the program made. */
	for (size_t i = first; i < count; i++)
		if (!is_partly_catalogued(&objects[i]))
			examine(&objects[i], objects, count);
	if (imports.count > known)
		define_facts();
}
