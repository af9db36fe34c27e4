#include "hook/scan.h"

#include "common/base/count.h"
#include "hook/entry_hooks.h"
#include "hook/libc/lists.h"
#include "hook/libc/mpi_hooks.h"
#include "hook/libc/redirect.h"
#include "hook/libc/signal_hooks.h"
#include "hook/libraries.h"
#include "hook/named/functions.h"
#include "hook/named/patterns.h"
#include "hook/running_code.h"
#include "hook/slots.h"
#include "hook/startup_objects.h"
#include "record/lifecycle.h"
#include "record/observer.h"
#include "record/wrappers.h"
#include "runtime/critical.h"
#include "runtime/function_bounds.h"
#include "runtime/message.h"
#include "runtime/settings.h"
#include "trampoline/thunks.h"

#include <string.h>
#include <sys/auxv.h>

#define MAX_OBJECTS 16384

/* A copy of the loader's list. Editing objects under dl_iterate_phdr's lock would leave it held in
 * the child of any fork that happened meanwhile. */
static struct {
	size_t count;
	size_t startup_count; /* these are never unloaded, so they keep their places */
	unsigned long long loads;
	unsigned long long unloads;
	struct elf_object objects[MAX_OBJECTS];
} list;

static int copy_object(struct dl_phdr_info *info, size_t size, void *position)
{
	(void)size;
	size_t *index = position;
	if (*index == 0 && info->dlpi_adds == list.loads)
		return 1;
	list.loads = info->dlpi_adds;
	list.unloads = info->dlpi_subs;
	if (*index >= list.startup_count)
		list.objects[*index] = elf_object_from(info);
	list.count = ++*index;
	return list.count == MAX_OBJECTS;
}

static struct elf_object *object_at(size_t index)
{
	elf_object_read(&list.objects[index]);
	return &list.objects[index];
}

static bool is_this_library(const struct elf_object *object)
{
	return elf_object_contains(object, (uintptr_t)thunks);
}

/* These are never unloaded either, but after a late load they may move in the list. Before glibc
 * 2.34, we may be what brought in libdl and libpthread. */
static struct elf_object this_library;
static struct elf_object libc_parts[3];
static size_t libc_part_count;

static bool is_late;

static void note_first_list(void)
{
	size_t own_index = 0;
	for (size_t i = 0; i < list.count; i++) {
		if (is_this_library(object_at(i)))
			own_index = i;
		else if (is_part_of_libc(object_at(i)) && libc_part_count < COUNT(libc_parts))
			libc_parts[libc_part_count++] = list.objects[i];
	}
	this_library = list.objects[own_index];
	list.startup_count = count_startup_objects(list.objects, list.count, own_index);
	is_late = own_index >= list.startup_count;
	is_hooking_running_code = is_late;
}

static struct module *register_module(const struct elf_object *object, bool is_hooked)
{
	struct module loaded = {
		.base = object->base,
		.name = *object->name ? object->name : "/proc/self/exe",
		.soname = object->soname,
		.is_hooked = is_hooked,
	};
	elf_object_code(object, &loaded.start, &loaded.end);
	const uint8_t *id;
	size_t size = elf_object_build_id(object, &id);
	if (size > 0 && size <= MAX_BUILD_ID_SIZE) {
		memcpy(loaded.build_id, id, size);
		loaded.build_id_size = (uint8_t)size;
	}
	return module_register(&loaded);
}

static enum {
	IDLE,
	TRACING,
	FAILED
} state;

/* Prepares the recorder and redirects libc's functions. Nothing in the process has been edited
 * before this. */
static void begin_tracing(void)
{
	static struct libc_hook *const lists[] = {address_hooks, jump_hooks, process_hooks,
						  signal_hooks,	 mpi_hooks,  stream_hooks,
						  thread_hooks,	 NULL};
	libc_hooks_use(lists);
	for (size_t i = 0; i < libc_part_count; i++)
		libc_hooks_find(&libc_parts[i]);
	state = recorder_prepare((uintptr_t)trampoline, &fast_path_code, &counting_code) &&
				signal_hooks_start()
			? TRACING
			: FAILED;
	if (state == FAILED)
		message(MESSAGE_ERROR, "out of memory or thread keys; running untraced");
	for (size_t i = 0; i < libc_part_count && state == TRACING; i++)
		libc_hooks_install(&libc_parts[i]);
	for (size_t i = 0; i < list.startup_count && state == TRACING; i++)
		if (!is_part_of_libc(object_at(i)) && !is_this_library(object_at(i)))
			signal_hooks_repair_wrapper(object_at(i));
}

static const void *unwind_index_of(const struct elf_object *object)
{
	for (size_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].p_type == PT_GNU_EH_FRAME)
			return pointer_at(object->base + object->segments[i].p_vaddr);
	return NULL;
}

static void prepare_objects(size_t first, size_t end, bool has_new_hooks)
{
	unsigned entry_hooks = entry_hook_count();
	for (size_t i = first; i < end && state == TRACING; i++)
		has_new_hooks |= mpi_hooks_install(object_at(i));
	for (size_t i = first; i < end && state == TRACING; i++) {
		const struct elf_object *object = object_at(i);
		struct module *module = register_module(object, library_exports_hooks(object));
		if (module && is_mpi_wrapper(object)) {
			function_bounds_note(module, unwind_index_of(object));
			wrappers_add(module);
		}
		FOR_EACH_OBSERVER(observer, module ? all_observers : 0)
			if (observer->object_loaded)
				observer->object_loaded(object, module);
	}
	has_new_hooks |= entry_hook_count() != entry_hooks;
	for (size_t i = first; i < end && state == TRACING && has_new_hooks; i++)
		if (!is_this_library(object_at(i)))
			slots_repair(object_at(i));
	FOR_EACH_OBSERVER(observer, state == TRACING ? all_observers : 0)
		if (observer->objects_scanned)
			observer->objects_scanned(list.objects, first, end);
	for (size_t i = first; i < end && state == TRACING && named_patterns; i++)
		named_functions_hook(object_at(i), &list.objects[first], end - first,
				     &this_library);
}

/* Most processes load only the objects that this rules out, and so never page in the catalog. */
static bool is_worth_reading(const struct elf_object *object)
{
	return (*object->name || settings.patches) && !is_part_of_libc(object) &&
	       !is_this_library(object) && object->base != getauxval(AT_BASE) &&
	       object->start != getauxval(AT_SYSINFO_EHDR) && !library_is_hooked(object);
}

/* An object that only has functions linked into it is the user's own code, so its module is not
 * marked as a library's. */
static bool hook_object(const struct elf_object *object, const struct linked_functions *linked)
{
	struct symbol_scan symbol_scan = {0};
	if (*object->name)
		symbol_scan = recognise_library(&object->symbols, object->soname);
	if (!symbol_scan.is_library && linked->count == 0)
		return false;
	if (state == IDLE)
		begin_tracing();
	struct module *module =
		state == TRACING ? register_module(object, symbol_scan.is_library) : NULL;
	if (!module)
		return false;
	struct elf_object described = *object;
	if (linked->has_hidden_blas)
		described.symbols = linked->symbols;
	recognise_conventions(&described, module);
	function_bounds_note(module, unwind_index_of(object));
	library_hook(object, &symbol_scan, linked, module);
	return true;
}

static bool has_init(const struct elf_object *object)
{
	const Elf64_Dyn *entry = elf_object_dynamic(object);
	while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_INIT)
		entry++;
	return entry && entry->d_tag == DT_INIT;
}

/* A dlopen of objects with no _init brings no scan. So those that come before the first with one
 * may have been running for some time. */
static bool hook_objects(size_t first)
{
	const bool are_all_running = is_hooking_running_code;
	bool may_be_older = settings.patches;
	bool hooked = false;
	for (size_t i = first; i < list.count && state != FAILED; i++) {
		const struct elf_object *object = object_at(i);
		may_be_older = may_be_older && !has_init(object);
		if (!is_worth_reading(object))
			continue;
		struct linked_functions linked = {0};
		if (settings.patches)
			linked_functions_find(object, &linked);
		is_hooking_running_code = are_all_running || may_be_older;
		hooked |= hook_object(object, &linked);
		linked_functions_release(&linked);
	}
	is_hooking_running_code = are_all_running;
	return hooked;
}

void scan_new_objects(void)
{
	static bool scanning;
	static bool all_are_prepared;

	/* A resolver that we call may itself load a library. */
	if (scanning || state == FAILED)
		return;
	unsigned long long loads = list.loads;
	unsigned long long unloads = list.unloads;
	size_t copied = 0;
	dl_iterate_phdr(copy_object, &copied);
	if (list.loads == loads)
		return;
	scanning = true;
	if (list.unloads != unloads)
		libraries_drop_unloaded(list.objects, list.count);

	/* New objects are at the end of the list. If some have been unloaded again, this range
	 * takes in a few old ones too, which is harmless: each step below can be repeated. */
	size_t first = list.loads - loads < list.count - list.startup_count
			       ? list.count - (size_t)(list.loads - loads)
			       : list.startup_count;
	if (list.startup_count == 0)
		note_first_list();
	if (state == IDLE && named_patterns)
		begin_tracing();
	bool hooked = hook_objects(first);
	prepare_objects(all_are_prepared ? first : 0, list.count, hooked || !all_are_prepared);
	all_are_prepared = state == TRACING;
	is_hooking_running_code = false;
	scanning = false;
}

/* Only the objects from start-up are sure to be fully relocated. The next scan handles the rest. */
void scan_prepare_to_record(void)
{
	if (__atomic_load_n(&state, __ATOMIC_ACQUIRE) != IDLE)
		return;
	critical_enter();
	if (state == IDLE) {
		begin_tracing();
		prepare_objects(0, list.startup_count, true);
	}
	critical_leave();
}

const struct elf_object *scan_startup_object(uintptr_t address)
{
	for (size_t i = 0; i < list.startup_count; i++)
		if (elf_object_contains(object_at(i), address))
			return object_at(i);
	return NULL;
}

uintptr_t scan_startup_symbol(const char *name)
{
	uintptr_t address = 0;
	for (size_t i = 0; i < list.startup_count && !address; i++)
		address = elf_symbol_address(object_at(i), name);
	return address;
}

const char *scan_late_path(void)
{
	return is_late ? this_library.name : NULL;
}

unsigned long long scan_loads_seen(void)
{
	return list.loads;
}
