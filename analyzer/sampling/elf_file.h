/* The little that sampling needs from an ELF file on disk. */
#ifndef DIAGTRACE_SAMPLING_ELF_FILE_H
#define DIAGTRACE_SAMPLING_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

struct elf_file {
	int descriptor;
	Elf *elf;
	uint64_t modified_ns;
};

bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* Where the byte at this offset in the file is loaded, before the object's base is added. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* The value of a dynamic symbol that the file defines, or 0. */
uint64_t elf_file_symbol(const struct elf_file *file, const char *name);

/* Where the last dynamic symbol below this address ends, or 0. */
uint64_t elf_file_end_of_symbol_before(const struct elf_file *file, uint64_t address);

/* Where the function that starts at this address ends, by the unwind table. It is 0 if none starts
 * there. */
uint64_t elf_file_end_of_function(const struct elf_file *file, uint64_t address);

/* The bytes that are loaded at this address, or NULL. They last until the file is closed. */
const void *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size);

#endif
