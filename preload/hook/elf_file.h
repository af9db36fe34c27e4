/* The parts of an object's file that the loader neither maps nor checks. */
#ifndef DIAGTRACE_HOOK_ELF_FILE_H
#define DIAGTRACE_HOOK_ELF_FILE_H

#include "runtime/elf_object.h"

struct bytes {
	char *start;
	size_t size;
};

struct elf_file {
	struct bytes image;
	const Elf64_Shdr *sections;
	size_t section_count;
};

/* A file whose section headers are damaged opens with none. */
bool elf_file_open(const char *path, struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* Empty if there is no such section. */
struct bytes elf_file_section(const struct elf_file *file, const char *name);

/* Reads the full symbol table, and gives its section. Gives NULL if it is absent or damaged. */
const Elf64_Shdr *elf_file_symbols(const struct elf_file *file, struct elf_symbols *symbols);

#endif
