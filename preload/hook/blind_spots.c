#include "hook/blind_spots.h"

#include "common/blind_spot.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "record/definitions.h"
#include "record/environment.h"
#include "record/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool found[BLIND_SPOT_COUNT];

static void note(enum blind_spot spot, const char *path)
{
	found[spot] = true;
	message(MESSAGE_WARNING, "%s %s", path, blind_spots[spot].cause);
	if (trace_file_exists())
		define_late_fact(BLIND_SPOT_SECTION, blind_spots[spot].key, FACT_TEXT, path);
}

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
		return (struct elf_symbols){
			.first = first, .end = end, .strings = image + names->sh_offset};
	}
	return none;
}

/* nvcc links its runtime statically by default, and the driver's calls show what that does. */
static bool has_cpu_library(const struct census *census)
{
	for (uint32_t group = 0; group < CATALOG_MAX_FAMILIES; group++)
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
		note(BLIND_SPOT_STATIC, program_invocation_name);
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
				note(BLIND_SPOT_DLMOPEN, object.name);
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
		note(BLIND_SPOT_UNHOOKED, object.name);
	return 0;
}

static enum untraced_reason why_untraced(void)
{
	bool has_library = modules_newest() != NULL;
	if (has_library && trace_file_has_stopped())
		return UNTRACED_STOPPED;
	if (found[BLIND_SPOT_STATIC])
		return UNTRACED_STATIC;
	if (found[BLIND_SPOT_DLMOPEN] || found[BLIND_SPOT_UNHOOKED])
		return UNTRACED_UNHOOKED;
	return has_library ? UNTRACED_LOADED : UNTRACED_NO_LIBRARY;
}

/* The file is never created here, so a process that outlives `run` leaves nothing behind. */
static void tell_launcher(const char *path)
{
	int file = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (file < 0)
		return;
	char letter = (char)why_untraced();
	write_at(file, &letter, 1, (uint64_t)letter);
	close(file);
}

void blind_spots_report(void)
{
	bool has_trace = trace_file_exists();
	const char *mailbox = has_trace ? NULL : environment_get(UNTRACED_VARIABLE);
	if (message_threshold < MESSAGE_WARNING && !has_trace && !mailbox)
		return;
	report_static_library();
	size_t index = 0;
	dl_iterate_phdr(report_unscanned, &index);
	if (mailbox)
		tell_launcher(mailbox);
}
