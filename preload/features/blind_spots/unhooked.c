#include "features/blind_spots/unhooked.h"

#include "common/base/words.h"
#include "common/format/blind_spot.h"
#include "features/blind_spots/static_blas.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "runtime/environment.h"
#include "runtime/message.h"
#include "writer/definitions.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static unsigned found[BLIND_SPOT_COUNT];

static void note(enum blind_spot spot, const char *path)
{
	char key[BLIND_SPOT_KEY_SIZE];
	if (!blind_spot_key(key, spot, &found[spot]))
		return;
	const char *remedy = blind_spots[spot].remedy;
	message(MESSAGE_WARNING, "%s %s%s%s", path, blind_spots[spot].cause, remedy ? ". " : "",
		remedy ? remedy : "");
	define_late_fact(BLIND_SPOT_SECTION, key, FACT_TEXT, path);
}

static bool is_unhooked_library(const struct elf_object *object)
{
	return *object->name && !library_is_hooked(object) &&
	       recognise_library(&object->symbols, object->soname).is_library;
}

/* Most processes load nothing but these, and searching them for a static BLAS would slow every
 * one. */
static bool is_system_runtime(const struct elf_object *object)
{
	return matches_any_glob(
		       "libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1 ld-linux* "
		       "linux-vdso* libgcc_s* libstdc++* libgfortran* libquadmath* libpython3* "
		       "libcrypto.so.* libssl.so.* libz.so.* libexpat.so.*",
		       object->soname) ||
	       elf_object_contains(object, (uintptr_t)found);
}

static void report_static_library(const struct elf_object *object, const char *path)
{
	if (!is_system_runtime(object) && !library_is_hooked(object) &&
	    has_static_library(object, path) && !is_unhooked_library(object))
		note(BLIND_SPOT_STATIC, *object->name ? path : program_invocation_name);
}

void blind_spots_examine(const struct elf_object *object, const struct module *module)
{
	static uint32_t newest_examined;

	if (module->is_hooked || module->id <= newest_examined)
		return;
	newest_examined = module->id;
	report_static_library(object, module->name);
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

/* A callback of dl_iterate_phdr, which holds the loader's lock. Another thread may be unloading
 * objects. */
static int report_unscanned(struct dl_phdr_info *info, size_t size, void *position)
{
	(void)size;
	size_t *index = position;
	struct elf_object object = elf_object_from(info);
	if ((*index)++ == 0)
		report_other_namespaces(&object);
	bool all_are_scanned = info->dlpi_adds == scan_loads_seen();
	bool all_are_examined = modules_newest() != NULL;
	if (all_are_scanned && all_are_examined)
		return 1;
	elf_object_read(&object);
	if (!all_are_examined)
		report_static_library(&object, *object.name ? object.name : "/proc/self/exe");
	if (!all_are_scanned && is_unhooked_library(&object))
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

/* Tells `diag-analyze run` why this process has no trace. The file is never created here, so a
 * process that outlives `run` leaves nothing behind. */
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
	const char *reason_file = has_trace ? NULL : environment_get(UNTRACED_VARIABLE);
	if (message_threshold < MESSAGE_WARNING && !has_trace && !reason_file)
		return;
	size_t index = 0;
	dl_iterate_phdr(report_unscanned, &index);
	if (reason_file)
		tell_launcher(reason_file);
}
