#include "features/blind_spots/uncatalogued.h"

#include "common/base/count.h"
#include "common/base/hash.h"
#include "common/base/prefix.h"
#include "common/format/blind_spot.h"
#include "runtime/filter.h"
#include "runtime/message.h"
#include "writer/definitions.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MOST_NAMES 4096
#define LIST_SIZE 2048

#define AMD_FILES \
	"librocblas[.-]* librocsolver[.-]* libMIOpen[.-]* libhipblaslt[.-]* libamdhip64[.-]* " \
	"librocfft[.-]* librocsparse[.-]* librocrand[.-]*"

static const struct {
	char prefix[24];
	char rest[16]; /* a glob for what follows it */
	/* The catalog has nothing of the last three libraries. Their front ends come with every
	 * PyTorch and import the whole of them, so they say nothing about the program. */
	char front_ends[40];
} functions[] = {
	{"rocblas_", "*", ""},
	{"rocsolver_", "*", ""},
	{"miopen", "*", ""},
	{"hipblasLt", "*", ""},
	{"hipblaslt", "*", ""},
	{"_ZN13hipblaslt_ext", "*3run*", ""},
	{"hip", "*Launch*Kernel*", ""},
	{"rocfft_", "execute", "libhipfft*"},
	{"rocsparse_", "*", "libhipsparse* libhipsolver*"},
	{"rocrand_", "generate*", "libhiprand*"},
};

/* Getters, setters, descriptors and the like. */
static const char computes_nothing[] =
	"*_get *_get_* *_set *_set_* *_is_* *_create_* *_destroy_* *_size *_size_* *_descr *_info "
	"*_clear *_query_* *_internal_* *_log_* *_malloc_* *_to_string *_enable_* *_disable_* "
	"*Get* *Set* *Create* *Destroy* *Descriptor* *Init* *Size *Enable* *Is[A-Z]* "
	"miopenBackend*";

/* All are counted, and those that fit are listed. */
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

static bool is_amds(struct elf_object *object)
{
	elf_object_read(object);
	return soname_is_among(AMD_FILES, object->soname);
}

static bool computes(const char *name, const struct elf_object *importer)
{
	for (size_t i = 0; i < COUNT(functions); i++) {
		const char *rest = name;
		if (skip_prefix(&rest, functions[i].prefix) &&
		    soname_is_among(functions[i].rest, rest))
			return !soname_is_among(computes_nothing, name) &&
			       !soname_is_among(functions[i].front_ends, importer->soname);
	}
	return false;
}

/* The name may be the program's own, or a weak import that this release does not have. */
static bool amd_defines(struct elf_object *objects, size_t count, const char *name)
{
	for (struct elf_object *object = objects; object < objects + count; object++) {
		elf_object_read(object);
		const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
		if (symbol && elf_defines_function(symbol) && is_amds(object))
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
		    !catalog_recognise(name, &spelling) && amd_defines(objects, count, name) &&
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

/* Each supersedes the one before it. */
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
	static bool has_amd_library;

	/* An object that binds lazily may have come before the library that it imports from. */
	size_t first = first_new;
	for (size_t i = first_new; i < count; i++) {
		if (is_amds(&objects[i])) {
			has_amd_library = true;
			first = 0;
		}
	}
	if (!has_amd_library)
		return;
	unsigned known = imports.count;
	/* What one of AMD's libraries asks of another is a part of the call that the program made.
	 */
	for (size_t i = first; i < count; i++)
		if (!is_amds(&objects[i]))
			examine(&objects[i], objects, count);
	if (imports.count > known)
		define_facts();
}
