#include "hook/patching/linked.h"

#include "runtime/memory.h"

#include <string.h>
#include <sys/mman.h>

/* An upgrade may have replaced the file since it was loaded, and the program may have been started
 * through the loader, which /proc/self/exe then names. */
static bool is_file_of(const struct elf_file *file, const struct elf_object *object)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->image.start;
	size_t size = object->segment_count * sizeof *object->segments;
	if (file->section_count == 0 || header->e_phoff > file->image.size ||
	    size > file->image.size - header->e_phoff ||
	    memcmp(file->image.start + header->e_phoff, object->segments, size) != 0)
		return false;
	const uint8_t *id;
	size_t id_size = elf_object_build_id(object, &id);
	struct bytes note = elf_file_section(file, ".note.gnu.build-id");
	return id_size == 0 || note.size == 0 || memmem(note.start, note.size, id, id_size);
}

static bool is_built_with_llvm(const struct elf_file *file)
{
	struct bytes comment = elf_file_section(file, ".comment");
	return comment.size > 0 && (memmem(comment.start, comment.size, "clang", 5) ||
				    memmem(comment.start, comment.size, "flang", 5));
}

/* A source file's own symbols follow its name in the table. GNU ld lists the symbols that it made
 * local after an empty name, and other linkers mark them hidden. */
struct source_files {
	const struct elf_symbols *symbols;
	const Elf64_Sym *next;
	bool is_in_one;
};

/* The symbols must be asked about in order. */
static bool is_private_to_source_file(struct source_files *files, const Elf64_Sym *symbol)
{
	for (; files->next < symbol; files->next++)
		if (ELF64_ST_TYPE(files->next->st_info) == STT_FILE)
			files->is_in_one = files->symbols->strings[files->next->st_name] != '\0';
	return files->is_in_one && ELF64_ST_BIND(symbol->st_info) == STB_LOCAL &&
	       ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

/* NumPy and many programs define xerbla alone, to replace their library's. */
static bool is_helper(const struct catalog_function *function)
{
	return catalog_is_linear_algebra(function) &&
	       (function->flags & (CATALOG_OFF_BY_DEFAULT | CATALOG_NO_BENCH));
}

void linked_functions_find(const struct elf_object *object, struct linked_functions *linked)
{
	*linked = (struct linked_functions){0};
	bool has_table =
		elf_file_open(*object->name ? object->name : "/proc/self/exe", &linked->file) &&
		is_file_of(&linked->file, object) &&
		elf_file_symbols(&linked->file, &linked->symbols);
	if (!has_table)
		linked->symbols = object->symbols;
	struct symbol_scan scan = recognise_linked_library(&linked->symbols, &object->symbols);
	linked->mapped_size = scan.symbols * sizeof *linked->found;
	linked->found = scan.symbols > 0 ? memory_map(linked->mapped_size) : NULL;

	/* LLVM changes the arguments of a private function as it sees fit, and keeps its name. gcc
	 * adds a suffix, such as .isra.0, so the catalog does not recognise it. */
	bool may_differ = linked->found && is_built_with_llvm(&linked->file);
	struct source_files files = {&linked->symbols, linked->symbols.first, false};
	bool has_only_helpers = true;
	for (uint32_t i = 0; linked->found && i < scan.symbols; i++) {
		const struct recognised *each = &scan.found[i];
		const struct catalog_function *function = each->spelling.function;
		if ((each->spelling.bare && !symbol_scan_covers(&scan, function)) ||
		    (may_differ && is_private_to_source_file(&files, each->symbol)))
			continue;
		linked->found[linked->count++] = *each;
		linked->has_hidden_blas |= catalog_is_linear_algebra(function) &&
					   (!*object->name || !elf_defines_function(each->symbol));
		has_only_helpers &= is_helper(function);
	}
	if (has_only_helpers)
		linked_functions_release(linked);
}

void linked_functions_release(struct linked_functions *linked)
{
	if (linked->found)
		munmap(linked->found, linked->mapped_size);
	elf_file_close(&linked->file);
	*linked = (struct linked_functions){0};
}
