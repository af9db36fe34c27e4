#include "runtime/elf_object.h"

#include "arch/machine.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

struct gnu_hash {
	uint32_t bucket_count;
	uint32_t first_hashed; /* the symbols before it are undefined or local */
	uint32_t filter_words;
	uint32_t filter_shift;
	uint64_t filter[]; /* and then the buckets, and a word for each hashed symbol */
};

static const uint32_t *buckets_of(const struct gnu_hash *table)
{
	return (const uint32_t *)(table->filter + table->filter_words);
}

static const uint32_t *hashes_of(const struct gnu_hash *table)
{
	return buckets_of(table) + table->bucket_count;
}

/* Gives the index after the last symbol of the chain that starts at `index`. */
static size_t chain_end(const struct gnu_hash *table, uint32_t index)
{
	while (!(hashes_of(table)[index - table->first_hashed] & 1))
		index++;
	return (size_t)index + 1;
}

/* The table states no count: the last symbol is at the end of the last chain. */
static size_t count_by_gnu_hash(const struct gnu_hash *table)
{
	uint32_t last = 0;
	for (uint32_t i = 0; i < table->bucket_count; i++)
		last = MAX(last, buckets_of(table)[i]);
	return last < table->first_hashed || last == 0 ? table->first_hashed
						       : chain_end(table, last);
}

/* The loader adds the base to these entries, unless the dynamic section is read-only. */
static void *table_at(const struct elf_object *object, uintptr_t entry)
{
	if (entry == 0)
		return NULL;
	return pointer_at(entry < object->base ? object->base + entry : entry);
}

static struct elf_relocations relocations_at(const struct elf_object *object, uintptr_t entry,
					     size_t size, size_t skipped)
{
	const Elf64_Rela *table = table_at(object, entry);
	size_t count = size / sizeof *table;
	if (!table || skipped > count)
		return (struct elf_relocations){NULL, NULL};
	return (struct elf_relocations){table + skipped, table + count};
}

/* An object that exports nothing may have a GNU table that leaves out its symbols. */
static struct elf_symbols symbols_by(Elf64_Sym *first, const char *strings,
				     const uint32_t *sysv_hash, const struct gnu_hash *gnu_hash)
{
	size_t gnu_count = gnu_hash ? count_by_gnu_hash(gnu_hash) : 0;
	size_t count = sysv_hash ? sysv_hash[1] : gnu_count;
	struct elf_symbols symbols = {.first = first, .end = first + count, .strings = strings};
	if (gnu_hash && gnu_hash->bucket_count > 0 && gnu_count == count) {
		symbols.gnu_hash = gnu_hash;
		symbols.first_hashed = first + gnu_hash->first_hashed;
		symbols.hashes = hashes_of(gnu_hash);
	}
	return symbols;
}

void elf_object_read_dynamic(struct elf_object *object, const Elf64_Dyn *dynamic)
{
	uintptr_t entries[DT_NUM] = {0};
	const struct gnu_hash *gnu_hash = NULL;
	size_t relative_count = 0;
	for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
		if (dynamic->d_tag > 0 && dynamic->d_tag < DT_NUM)
			entries[dynamic->d_tag] = dynamic->d_un.d_val;
		else if (dynamic->d_tag == DT_GNU_HASH)
			gnu_hash = table_at(object, dynamic->d_un.d_ptr);
		else if (dynamic->d_tag == DT_RELACOUNT)
			relative_count = dynamic->d_un.d_val;
	}

	const char *strings = table_at(object, entries[DT_STRTAB]);
	const char *slash = strrchr(object->name, '/');
	if (strings && entries[DT_SONAME])
		object->soname = strings + entries[DT_SONAME];
	else
		object->soname = slash ? slash + 1 : object->name;

	Elf64_Sym *symbols = table_at(object, entries[DT_SYMTAB]);
	const uint32_t *hash = table_at(object, entries[DT_HASH]);
	if (symbols && strings)
		object->symbols = symbols_by(symbols, strings, hash, gnu_hash);
	object->data_relocations =
		relocations_at(object, entries[DT_RELA], entries[DT_RELASZ], relative_count);
	object->plt_relocations =
		relocations_at(object, entries[DT_JMPREL], entries[DT_PLTRELSZ], 0);
}

Elf64_Dyn *elf_object_dynamic(const struct elf_object *object)
{
	for (size_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].p_type == PT_DYNAMIC)
			return pointer_at(object->base + object->segments[i].p_vaddr);
	return NULL;
}

void elf_object_read(struct elf_object *object)
{
	if (object->soname)
		return;
	object->start = UINTPTR_MAX;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t start = object->base + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && start < object->start)
			object->start = start;
		if (segment->p_type == PT_LOAD && start + segment->p_memsz > object->end)
			object->end = start + segment->p_memsz;
	}
	elf_object_read_dynamic(object, elf_object_dynamic(object));
}

/* The kernel leaves the gaps between the segments of a program, and of the loader, unmapped. With
 * segments aligned to 2 MiB, as on RHEL 8, another library may be loaded into one. */
bool elf_object_contains(const struct elf_object *object, uintptr_t address)
{
	if (address < object->start || address >= object->end)
		return false;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type == PT_LOAD &&
		    address - (object->base + segment->p_vaddr) < segment->p_memsz)
			return true;
	}
	return false;
}

void elf_object_code(const struct elf_object *object, uintptr_t *start, uintptr_t *end)
{
	*start = *end = 0;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		*start = *end ? *start : object->base + segment->p_vaddr;
		*end = object->base + segment->p_vaddr + segment->p_memsz;
	}
}

static size_t round_up(size_t size, size_t alignment)
{
	return (size + alignment - 1) & ~(alignment - 1);
}

static int protection_of(const Elf64_Phdr *segment)
{
	return (segment->p_flags & PF_R ? PROT_READ : 0) |
	       (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	       (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static int stated_protection(const struct elf_object *object, uintptr_t address, uintptr_t *start,
			     uintptr_t *end)
{
	uintptr_t page = (uintptr_t)getpagesize();
	uintptr_t relro_start = 0;
	uintptr_t relro_end = 0;
	int protection = PROT_NONE;
	*start = *end = 0;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t first = object->base + segment->p_vaddr;
		uintptr_t last = first + segment->p_memsz;
		if (segment->p_type == PT_GNU_RELRO) {
			/* The loader rounds both ends down. */
			relro_start = first & ~(page - 1);
			relro_end = last & ~(page - 1);
		} else if (segment->p_type == PT_LOAD && (first & ~(page - 1)) <= address &&
			   address < round_up(last, page)) {
			/* Of two segments that share a page, the later is mapped over the other. */
			*start = first & ~(page - 1);
			*end = round_up(last, page);
			protection = protection_of(segment);
		} else if (segment->p_type == PT_LOAD && first > address && first < *end) {
			*end = first & ~(page - 1);
		}
	}
	if (relro_start <= address && address < relro_end) {
		*start = relro_start;
		*end = relro_end;
		return PROT_READ;
	}
	if (relro_end <= address && relro_end > *start)
		*start = relro_end;
	if (relro_start > address && relro_start < *end)
		*end = relro_start;
	return protection;
}

/* Gives the size of the first such note, or 0. */
static size_t find_gnu_note(const struct elf_object *object, uint32_t type, const uint8_t **bytes)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t start;
		uintptr_t end;
		uintptr_t notes = object->base + segment->p_vaddr;
		/* Tools that edit wheels can leave a note segment that nothing maps. */
		if (segment->p_type != PT_NOTE ||
		    !(stated_protection(object, notes, &start, &end) & PROT_READ) ||
		    notes + segment->p_memsz > end)
			continue;
		size_t alignment = segment->p_align == 8 ? 8 : 4;
		for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
			const Elf64_Nhdr *note = pointer_at(notes + at);
			size_t content = round_up(at + sizeof *note + note->n_namesz, alignment);
			at = round_up(content + note->n_descsz, alignment);
			if (at <= segment->p_memsz && note->n_type == type &&
			    note->n_namesz == sizeof "GNU" &&
			    memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
				*bytes = pointer_at(notes + content);
				return note->n_descsz;
			}
		}
	}
	return 0;
}

size_t elf_object_build_id(const struct elf_object *object, const uint8_t **id)
{
	return find_gnu_note(object, NT_GNU_BUILD_ID, id);
}

/* The processor's security features, such as BTI, that the object was built for. */
static uint32_t code_features(const struct elf_object *object)
{
	const uint8_t *properties;
	size_t size = find_gnu_note(object, NT_GNU_PROPERTY_TYPE_0, &properties);
	struct {
		uint32_t type;
		uint32_t size;
		uint32_t value;
	} property;
	for (size_t at = 0; at + sizeof property <= size; at += 8 + round_up(property.size, 8)) {
		memcpy(&property, properties + at, sizeof property);
		if (property.type == CODE_FEATURES_PROPERTY)
			return property.value;
	}
	return 0;
}

int elf_object_protection(const struct elf_object *object, uintptr_t address, uintptr_t *start,
			  uintptr_t *end)
{
	int protection = stated_protection(object, address, start, end);
	return protection & PROT_EXEC ? protection | machine_code_protection(code_features(object))
				      : protection;
}

static const Elf64_Sym *find_among(const struct elf_symbols *symbols, size_t first, size_t end,
				   const char *name)
{
	for (const Elf64_Sym *symbol = symbols->first + first; symbol < symbols->first + end;
	     symbol++) {
		const char *candidate = symbols->strings + symbol->st_name;
		if (candidate[0] == name[0] && strcmp(candidate, name) == 0)
			return symbol;
	}
	return NULL;
}

const Elf64_Sym *elf_find_symbol(const struct elf_symbols *symbols, const char *name)
{
	const struct gnu_hash *table = symbols->gnu_hash;
	if (!table)
		return find_among(symbols, 0, (size_t)(symbols->end - symbols->first), name);
	uint32_t hash = 5381;
	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + (uint8_t)*letter;
	uint32_t chain = buckets_of(table)[hash % table->bucket_count];
	const Elf64_Sym *hashed =
		chain ? find_among(symbols, chain, chain_end(table, chain), name) : NULL;
	return hashed ? hashed : find_among(symbols, 0, table->first_hashed, name);
}

uintptr_t elf_symbol_address(const struct elf_object *object, const char *name)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
	unsigned type = symbol ? ELF64_ST_TYPE(symbol->st_info) : STT_NOTYPE;
	bool is_plain = type == STT_FUNC || type == STT_OBJECT;
	return is_plain && symbol->st_shndx != SHN_UNDEF ? object->base + symbol->st_value : 0;
}
