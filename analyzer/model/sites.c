#include "model/sites.h"

#include "common/allocate.h"
#include "common/hash_table.h"
#include "common/intern.h"
#include "input/demangle.h"
#include "input/notice.h"
#include "input/process.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct opened_object {
	Dwfl *session;
	Dwfl_Module *module; /* NULL if the file cannot be used */
};

struct known_place {
	struct code_address address;
	struct source_place place;
};

static bool has_build_id(Dwfl_Module *module, const char *digits)
{
	const unsigned char *bytes;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &bytes, &address);
	bool same = size > 0 && strlen(digits) == 2 * (size_t)size;
	for (int i = 0; i < size && same; i++) {
		char pair[3];
		snprintf(pair, sizeof pair, "%02x", bytes[i]);
		same = memcmp(pair, digits + 2 * i, 2) == 0;
	}
	return same;
}

/* With no build id, all there is to go by is whether the file is newer than the run. */
static bool is_what_ran(Dwfl_Module *module, const struct object_file *object,
			const struct stat *status, const struct process *process)
{
	if (*object->build_id)
		return has_build_id(module, object->build_id);
	return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec <=
	       process->start_unix_ns;
}

static void open_object(struct opened_object *opened, const struct object_file *object,
			const struct process *process)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
						 .section_address = dwfl_offline_section_address};
	struct stat status;
	if (stat(object->path, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	/* libdw would otherwise download debug information, unasked and for minutes. */
	unsetenv("DEBUGINFOD_URLS");
	opened->session = checked(dwfl_begin(&callbacks));
	Dwfl_Module *module =
		dwfl_report_elf(opened->session, object->path, object->path, -1, 0, true);
	dwfl_report_end(opened->session, NULL, NULL);
	if (module && is_what_ran(module, object, &status, process))
		opened->module = module;
	else
		notice("%s has been rebuilt or replaced since the run; its call sites are shown as "
		       "offsets",
		       object->path);
}

static Dwfl_Module *module_of(const struct object_file *object, const struct process *process)
{
	static struct hash_table objects;

	uint64_t key = hash_word(0, (uintptr_t)object);
	struct opened_object *opened = hash_table_find(&objects, key, NULL, NULL);
	if (!opened) {
		opened = allocate(sizeof *opened);
		hash_table_add(&objects, key, opened);
		open_object(opened, object, process);
	}
	return opened->module;
}

/* libdw goes by the index in .debug_aranges, in which clang leaves no entries. */
static Dwarf_Die *unit_containing(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
	if (unit && dwarf_haspc(unit, address - *bias) > 0)
		return unit;
	unit = dwfl_module_nextcu(module, NULL, bias);
	while (unit && dwarf_haspc(unit, address - *bias) <= 0)
		unit = dwfl_module_nextcu(module, unit, bias);
	return unit;
}

/* The line is in the innermost function, which may have been inlined. */
static const char *inlined_function(Dwarf_Die *unit, Dwarf_Addr address)
{
	Dwarf_Die *scopes = NULL;
	int count = dwarf_getscopes(unit, address, &scopes);
	const char *name = NULL;
	for (int i = 0; i < count && !name && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++)
		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
			name = dwarf_diename(&scopes[i]);
	free(scopes);
	return name;
}

/* In a stripped file the nearest symbol is usually some other function's. */
static const char *containing_symbol(Dwfl_Module *module, Dwarf_Addr address)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name =
		dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
	return name && offset < symbol.st_size ? name : NULL;
}

static struct source_place look_up(Dwfl_Module *module, uint64_t return_address)
{
	struct source_place place = {0};
	Dwarf_Addr in_call = return_address - 1;
	Dwarf_Addr bias;
	Dwarf_Die *unit = unit_containing(module, in_call, &bias);
	const char *function = unit ? inlined_function(unit, in_call - bias) : NULL;
	function = function ? function : containing_symbol(module, in_call);
	/* A symbol may end in @ and its version. */
	place.function = function ? demangled(intern(function, strcspn(function, "@"))) : NULL;
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, in_call - bias) : NULL;
	const char *file = line && dwarf_lineno(line, &place.line) == 0
				   ? dwarf_linesrc(line, NULL, NULL)
				   : NULL;
	place.file = file && place.line > 0 ? intern_text(file) : NULL;
	return place;
}

static const char *text_of(const struct source_place *place, struct code_address address)
{
	const char *path = address.object ? address.object->path : "";
	char *where = place->file ? format_text("%s:%d", place->file, place->line)
				  : format_text("%s%s0x%" PRIx64, basename(path), *path ? "+" : "",
						address.offset);
	char *whole = place->function ? format_text("%s (%s)", place->function, where) : NULL;
	const char *text = intern_text(whole ? whole : where);
	free(whole);
	free(where);
	return text;
}

static bool has_address(const void *item, const void *key)
{
	const struct code_address *a = &((const struct known_place *)item)->address;
	const struct code_address *b = key;
	return a->object == b->object && a->offset == b->offset;
}

const struct source_place *source_place_of(const struct call *call, struct code_address address)
{
	static struct hash_table places;

	uint64_t hash = hash_word(hash_word(0, (uintptr_t)address.object), address.offset);
	struct known_place *known = hash_table_find(&places, hash, has_address, &address);
	if (known)
		return &known->place;
	known = allocate(sizeof *known);
	known->address = address;
	Dwfl_Module *module =
		address.object ? module_of(address.object, call->thread->process) : NULL;
	if (module)
		known->place = look_up(module, address.offset);
	known->place.text = text_of(&known->place, address);
	hash_table_add(&places, hash, known);
	return &known->place;
}

const char *call_site_text(const struct call *call)
{
	struct code_address site = call_site(call);
	return code_address_is_known(site) ? source_place_of(call, site)->text : NULL;
}
