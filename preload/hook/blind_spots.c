#include "hook/blind_spots.h"

#include "hook/libraries.h"
#include "hook/scan.h"
#include "record/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_within(size_t offset, size_t length, size_t size)
{
	return offset <= size && length <= size - offset;
}

static struct elf_symbols full_symbol_table(char *image, size_t size)
{
	const struct elf_symbols none = {0};
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
	if (size < sizeof *header ||
	    !is_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
		return none;
	const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
	for (size_t i = 0; i < header->e_shnum; i++) {
		const Elf64_Shdr *table = &sections[i];
		if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum)
			continue;
		const Elf64_Shdr *names = &sections[table->sh_link];
		if (!is_within(table->sh_offset, table->sh_size, size) || names->sh_size == 0 ||
		    !is_within(names->sh_offset, names->sh_size, size) ||
		    image[names->sh_offset + names->sh_size - 1] != '\0')
			return none;
		Elf64_Sym *first = (Elf64_Sym *)(image + table->sh_offset);
		Elf64_Sym *end = first + table->sh_size / sizeof *first;
		for (const Elf64_Sym *symbol = first; symbol < end; symbol++)
			if (symbol->st_name >= names->sh_size)
				return none;
		return (struct elf_symbols){first, end, image + names->sh_offset};
	}
	return none;
}

/* nvcc links its runtime statically by default, and the driver's calls show what that does. */
static bool has_cpu_library(const struct census *census)
{
	for (uint32_t group = 0; group < catalog_family_count; group++)
		if ((census->groups >> group & 1) && !catalog_families[group].is_gpu)
			return true;
	return false;
}

/* A static link takes only what is used, which may be one routine and its helpers. */
static void report_static_library(void)
{
	int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return;
	struct stat status;
	char *image = fstat(file, &status) == 0
			      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
			      : MAP_FAILED;
	close(file);
	if (image == MAP_FAILED)
		return;
	struct elf_symbols symbols = full_symbol_table(image, status.st_size);
	struct census census = recognise_library(&symbols, "");
	if (has_cpu_library(&census) || census.supported_routine)
		message(MESSAGE_WARNING,
			"%s has a numerical library linked statically; calls to it are not traced",
			program_invocation_name);
	munmap(image, status.st_size);
}

static bool is_unhooked_library(const struct elf_object *object)
{
	return *object->name && !library_is_hooked(object) &&
	       recognise_library(&object->symbols, object->soname).groups;
}

/* From glibc 2.35 the debugger's view of the loader goes on to the other namespaces. */
static void report_other_namespaces(const struct elf_object *executable)
{
	struct namespace_list {
		struct r_debug objects;
		const struct namespace_list *next;
	};
	const struct namespace_list *space = NULL;
	for (size_t i = 0; i < executable->segment_count; i++) {
		if (executable->segments[i].p_type != PT_DYNAMIC)
			continue;
		const Elf64_Dyn *entry =
			pointer_at(executable->base + executable->segments[i].p_vaddr);
		for (; entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag == DT_DEBUG)
				space = pointer_at(entry->d_un.d_ptr);
	}
	if (!space || space->objects.r_version < 2)
		return;
	for (space = space->next; space; space = space->next) {
		for (const struct link_map *map = space->objects.r_map; map; map = map->l_next) {
			struct elf_object object = {.name = map->l_name, .base = map->l_addr};
			elf_object_read_dynamic(&object, map->l_ld);
			if (is_unhooked_library(&object))
				message(MESSAGE_WARNING,
					"%s was loaded with dlmopen; calls to it are not traced",
					object.name);
		}
	}
}

/* Under the loader's lock, since another thread may be unloading. */
static int report_unscanned(struct dl_phdr_info *info, size_t size, void *position)
{
	(void)size;
	size_t *index = position;
	struct elf_object object = elf_object_from(info);
	if ((*index)++ == 0)
		report_other_namespaces(&object);
	if (info->dlpi_adds == scan_loads_seen())
		return 1;
	elf_object_read(&object);
	if (is_unhooked_library(&object))
		message(MESSAGE_WARNING,
			"%s was never hooked, as happens when it is built with -nostartfiles; "
			"calls "
			"to it are not traced",
			object.name);
	return 0;
}

void blind_spots_report(void)
{
	if (message_threshold < MESSAGE_WARNING)
		return;
	report_static_library();
	size_t index = 0;
	dl_iterate_phdr(report_unscanned, &index);
}
