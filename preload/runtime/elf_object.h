/* A loaded object, as its program headers and dynamic section describe it. */
#ifndef DIAGTRACE_RUNTIME_ELF_OBJECT_H
#define DIAGTRACE_RUNTIME_ELF_OBJECT_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct elf_symbols {
	Elf64_Sym *first;
	Elf64_Sym *end;
	const char *strings;
	/* These are NULL without a GNU hash table. */
	const struct gnu_hash *gnu_hash;
	const Elf64_Sym *first_hashed;
	const uint32_t *hashes; /* one for each symbol from `first_hashed` on */
};

struct elf_relocations {
	const Elf64_Rela *first;
	const Elf64_Rela *end;
};

struct elf_object {
	const char *name; /* empty for the executable */
	uintptr_t base;
	const Elf64_Phdr *segments;
	size_t segment_count;
	/* The rest is filled in by elf_object_read. */
	uintptr_t start;
	uintptr_t end;
	const char *soname; /* the file's own name if it has none */
	struct elf_symbols symbols;
	struct elf_relocations data_relocations; /* less the leading relative ones */
	struct elf_relocations plt_relocations;
};

static inline struct elf_object elf_object_from(const struct dl_phdr_info *info)
{
	return (struct elf_object){.name = info->dlpi_name,
				   .base = info->dlpi_addr,
				   .segments = info->dlpi_phdr,
				   .segment_count = info->dlpi_phnum};
}

void elf_object_read(struct elf_object *object);

/* NULL if it has no dynamic section. */
Elf64_Dyn *elf_object_dynamic(const struct elf_object *object);

/* For an object of which only the name, the base and the dynamic section are known. */
void elf_object_read_dynamic(struct elf_object *object, const Elf64_Dyn *dynamic);

bool elf_object_contains(const struct elf_object *object, uintptr_t address);

/* The span of its code. Another object may lie in a gap between its other segments. */
void elf_object_code(const struct elf_object *object, uintptr_t *start, uintptr_t *end);

/* Gives the size of the build id, or 0. */
size_t elf_object_build_id(const struct elf_object *object, const uint8_t **id);

/* Gives the protection that the loader left an address with, and the pages that share it. */
int elf_object_protection(const struct elf_object *object, uintptr_t address, uintptr_t *start,
			  uintptr_t *end);

static inline bool elf_defines_function(const Elf64_Sym *symbol)
{
	unsigned type = ELF64_ST_TYPE(symbol->st_info);
	return (type == STT_FUNC || type == STT_GNU_IFUNC) && symbol->st_shndx != SHN_UNDEF &&
	       ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
}

/* A symbol of this name, defined or not. */
const Elf64_Sym *elf_find_symbol(const struct elf_symbols *symbols, const char *name);

/* The address of a plain function or variable that the object defines, or 0. */
uintptr_t elf_symbol_address(const struct elf_object *object, const char *name);

/* The one place where the loader's numbers become pointers. */
static inline void *pointer_at(uintptr_t address)
{
	return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

#endif
