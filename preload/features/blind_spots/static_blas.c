#include "features/blind_spots/static_blas.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "hook/elf_file.h"
#include "hook/recognise.h"

#include <string.h>

/* A BLAS has under 100 KB of constants. Searching the largest files would slow every start. */
#define MOST_CONSTANTS_SEARCHED (1U << 20)
/* A symbol table with fewer local symbols than this has been stripped, or is that of a small
 * file. */
#define FEWEST_LOCAL_SYMBOLS 64
#define MOST_PADDING 4096
/* Room for the section names, a comment and links to debugging information. */
#define MOST_STRIPPED_TAIL 768

struct texts {
	bool variables;
	bool message;
};

/* Packages such as SciPy carry solvers of their own, so those count only in the program itself. GPU
 * libraries never do: nvcc links CUDA's runtime statically by default, and the driver's calls still
 * show what it does. */
static bool has_family_to_report(const struct symbol_scan *symbol_scan, bool is_program)
{
	for (uint32_t i = 0; i < catalog_family_count; i++) {
		const struct catalog_family *family = &catalog_families[i];
		if ((is_program ? !family->is_gpu : family->interface != INTERFACE_OTHER) &&
		    symbol_scan_has_family(symbol_scan, family))
			return true;
	}
	return false;
}

/* A static link takes only what is used, which may be one routine and its helpers. */
static bool symbols_show_library(const struct elf_symbols *symbols, const struct elf_object *object)
{
	struct symbol_scan symbol_scan = recognise_linked_library(symbols, &object->symbols);
	return has_family_to_report(&symbol_scan, !*object->name) || symbol_scan.supported_routine;
}

static bool has_text(struct bytes bytes, const char *text)
{
	return memmem(bytes.start, bytes.size, text, strlen(text)) != NULL;
}

/* Gives NULL for a symbol that is no import, and for the many names of Python's API and of C++. */
static const char *import_name(const struct elf_symbols *symbols, const Elf64_Sym *symbol)
{
	if (symbol->st_shndx != SHN_UNDEF)
		return NULL;
	const char *name = symbols->strings + symbol->st_name;
	return has_prefix(name, "Py") || has_prefix(name, "_Py") || has_prefix(name, "_Z") ? NULL
											   : name;
}

/* The last two are in the output functions of Flang and of f2c. */
static bool is_output_function(const char *name)
{
	if (strstr(name, "printf"))
		return !strstr(name, "sprintf") && !strstr(name, "snprintf");
	return strstr(name, "write") || strstr(name, "Output") || strstr(name, "wsfe");
}

/* A stripped file still has the names of the variables that only OpenBLAS reads. It also has any
 * BLAS's message about an illegal argument, and the padded routine names for that message. Paging
 * in a file's constants is slow, so each text is sought only if the file's imports could use it. */
static struct texts texts_to_seek(const struct elf_symbols *symbols)
{
	struct texts texts = {0};
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		const char *name = import_name(symbols, symbol);
		texts.variables = texts.variables || (name && strstr(name, "getenv"));
		texts.message = texts.message || (name && is_output_function(name));
	}
	/* A caller of a shared library may have the message as well, as Netlib's tests do. A file
	 * with OpenBLAS inside may import LAPACK, but not BLAS. */
	for (const Elf64_Sym *symbol = symbols->first;
	     symbol < symbols->end && (texts.variables || texts.message); symbol++) {
		const char *name = import_name(symbols, symbol);
		struct catalog_spelling spelling;
		if (!name || !catalog_recognise(name, &spelling))
			continue;
		texts.message = false;
		texts.variables &=
			catalog_family_of(spelling.function)->interface != INTERFACE_BLAS;
	}
	return texts;
}

static bool constants_show_blas(struct bytes constants, struct texts sought)
{
	static const char names[][8] = {"GEMM ", "GEMV ", "TRSM ", "SYRK "};

	if (constants.size == 0 || constants.size > MOST_CONSTANTS_SEARCHED)
		return false;
	if (sought.variables && has_text(constants, "OPENBLAS_BLOCK_FACTOR"))
		return has_text(constants, "GOTO_NUM_THREADS");
	if (!sought.message || (!has_text(constants, " ** On entry to ") &&
				!has_text(constants, " to routine %s was incorrect")))
		return false;
	for (size_t i = 0; i < COUNT(names); i++)
		if (has_text(constants, names[i]))
			return true;
	return false;
}

static bool file_shows_library(const struct elf_file *file, const struct elf_object *object,
			       struct texts sought)
{
	struct elf_symbols symbols;
	const Elf64_Shdr *table = elf_file_symbols(file, &symbols);
	if (table && symbols_show_library(&symbols, object))
		return true;
	bool has_locals = table && table->sh_info >= FEWEST_LOCAL_SYMBOLS;
	return !has_locals && constants_show_blas(elf_file_section(file, ".rodata"), sought);
}

/* Judges from the loaded headers, since opening every file would slow the start. A symbol table is
 * in no segment, so a file without one has only padding between its segments, and little between
 * them and its section headers. Linkers that put the table after those headers put the section
 * names before it. */
static bool is_clearly_stripped(const struct elf_object *object)
{
	const Elf64_Ehdr *header = NULL;
	uint64_t end = 0;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type != PT_LOAD)
			continue;
		if (segment->p_offset - end >= MOST_PADDING)
			return false;
		if (segment->p_offset == 0 && segment->p_filesz >= sizeof *header &&
		    (segment->p_flags & PF_R))
			header = pointer_at(object->base + segment->p_vaddr);
		end = segment->p_offset + segment->p_filesz;
	}
	return header && header->e_shstrndx == header->e_shnum - 1 &&
	       header->e_shoff - end < MOST_STRIPPED_TAIL;
}

bool has_static_library(const struct elf_object *object, const char *path)
{
	struct texts sought = texts_to_seek(&object->symbols);
	if (!sought.variables && !sought.message && is_clearly_stripped(object))
		return false;
	struct elf_file file;
	if (!elf_file_open(path, &file))
		return false;
	bool has_library = file_shows_library(&file, object, sought);
	elf_file_close(&file);
	return has_library;
}
