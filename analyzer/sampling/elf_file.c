#include "sampling/elf_file.h"

#include "common/base/file_time.h"
#include "common/format/unwind_index.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool elf_file_open(struct elf_file *file, const char *path)
{
	elf_version(EV_CURRENT);
	/* A program may map a device, and opening one can have effects. */
	struct stat status;
	bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	file->descriptor = is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	file->modified_ns = is_regular ? modified_ns_of(&status) : 0;
	file->elf = file->descriptor < 0 ? NULL : elf_begin(file->descriptor, ELF_C_READ, NULL);
	if (!file->elf)
		elf_file_close(file);
	return file->elf != NULL;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->descriptor >= 0)
		close(file->descriptor);
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = segment.p_vaddr + offset - segment.p_offset;
			return true;
		}
	}
	return false;
}

/* NULL if there are none. `names` is set to the section that holds their names. */
static Elf_Data *dynamic_symbols(const struct elf_file *file, size_t *names)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM) {
			*names = header.sh_link;
			return elf_getdata(section, NULL);
		}
	}
	return NULL;
}

uint64_t elf_file_symbol(const struct elf_file *file, const char *name)
{
	size_t names = 0;
	Elf_Data *symbols = dynamic_symbols(file, &names);
	GElf_Sym symbol;
	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++) {
		const char *found = symbol.st_shndx == SHN_UNDEF
					    ? NULL
					    : elf_strptr(file->elf, names, symbol.st_name);
		if (found && strcmp(found, name) == 0)
			return symbol.st_value;
	}
	return 0;
}

uint64_t elf_file_end_of_symbol_before(const struct elf_file *file, uint64_t address)
{
	size_t names;
	Elf_Data *symbols = dynamic_symbols(file, &names);
	GElf_Sym symbol;
	uint64_t end = 0;
	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++)
		if (symbol.st_value < address && symbol.st_value + symbol.st_size > end)
			end = symbol.st_value + symbol.st_size;
	return end;
}

static const void *raw_bytes(const struct elf_file *file, uint64_t offset, size_t size,
			     Elf_Type type)
{
	const Elf_Data *data = elf_getdata_rawchunk(file->elf, (int64_t)offset, size, type);
	return data ? data->d_buf : NULL;
}

const void *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return raw_bytes(file, segment.p_offset + address - segment.p_vaddr, size,
					 ELF_T_BYTE);
	return NULL;
}

uint64_t elf_file_end_of_function(const struct elf_file *file, uint64_t address)
{
	GElf_Phdr segment = {0};
	for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(file->elf, i, &segment))
			return 0;
	const struct unwind_index *index =
		raw_bytes(file, segment.p_offset, segment.p_filesz, ELF_T_WORD);
	if (segment.p_filesz < sizeof *index || !unwind_index_is_readable(index) ||
	    index->count > (segment.p_filesz - sizeof *index) / sizeof *index->entries)
		return 0;
	for (uint32_t i = 0; i + 1 < index->count; i++)
		if (segment.p_vaddr + (uint64_t)index->entries[i].start == address)
			return segment.p_vaddr + (uint64_t)index->entries[i + 1].start;
	return 0;
}
