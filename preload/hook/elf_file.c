#include "hook/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct bytes part_of(struct bytes whole, size_t offset, size_t size)
{
	bool is_within = whole.start && offset <= whole.size && size <= whole.size - offset;
	return is_within ? (struct bytes){whole.start + offset, size} : (struct bytes){NULL, 0};
}

static struct bytes section_bytes(const struct elf_file *file, size_t index)
{
	if (index >= file->section_count)
		return (struct bytes){NULL, 0};
	return part_of(file->image, file->sections[index].sh_offset, file->sections[index].sh_size);
}

bool elf_file_open(const char *path, struct elf_file *file)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (descriptor < 0)
		return false;
	struct stat status;
	char *image = fstat(descriptor, &status) == 0
			      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
			      : MAP_FAILED;
	close(descriptor);
	if (image == MAP_FAILED)
		return false;
	*file = (struct elf_file){.image = {image, status.st_size}};
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
	if (file->image.size < sizeof *header || header->e_shoff % _Alignof(Elf64_Shdr) != 0)
		return true;
	struct bytes table =
		part_of(file->image, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
	file->sections = (const Elf64_Shdr *)table.start;
	file->section_count = table.size / sizeof(Elf64_Shdr);
	return true;
}

void elf_file_close(struct elf_file *file)
{
	if (file->image.start)
		munmap(file->image.start, file->image.size);
	*file = (struct elf_file){0};
}

struct bytes elf_file_section(const struct elf_file *file, const char *name)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->image.start;
	size_t size = strlen(name) + 1;
	for (size_t i = 0; i < file->section_count; i++) {
		struct bytes candidate = part_of(section_bytes(file, header->e_shstrndx),
						 file->sections[i].sh_name, size);
		if (candidate.start && memcmp(candidate.start, name, size) == 0)
			return section_bytes(file, i);
	}
	return (struct bytes){NULL, 0};
}

static bool read_symbols(struct bytes table, struct bytes names, struct elf_symbols *symbols)
{
	if (table.size == 0 || (uintptr_t)table.start % _Alignof(Elf64_Sym) != 0 ||
	    names.size == 0 || names.start[names.size - 1] != '\0')
		return false;
	*symbols = (struct elf_symbols){.first = (Elf64_Sym *)table.start, .strings = names.start};
	symbols->end = symbols->first + table.size / sizeof *symbols->first;
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++)
		if (symbol->st_name >= names.size)
			return false;
	return true;
}

const Elf64_Shdr *elf_file_symbols(const struct elf_file *file, struct elf_symbols *symbols)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const Elf64_Shdr *section = &file->sections[i];
		if (section->sh_type == SHT_SYMTAB &&
		    read_symbols(section_bytes(file, i), section_bytes(file, section->sh_link),
				 symbols))
			return section;
	}
	return NULL;
}
