#include "source/sites.h"

#include "base/demangle.h"
#include "base/message.h"
#include "base/process.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/file_time.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "source/code_index.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct opened_object {
	Dwfl *session;
	struct code_index *index; /* NULL if the file cannot be used */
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

/* Without a build id, a file is trusted unless it was modified after the run began. */
static bool is_what_ran(Dwfl_Module *module, const struct object_file *object,
			const struct stat *status, const struct process *process)
{
	if (*object->build_id)
		return has_build_id(module, object->build_id);
	return modified_ns_of(status) <= process->start_unix_ns;
}

static void open_object(struct opened_object *opened, const struct object_file *object,
			const struct process *process)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
						 .section_address = dwfl_offline_section_address};
	struct stat status;
	const char *path = unredacted(object->path);
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	/* libdw would otherwise download debug information, unasked and for minutes. */
	unsetenv("DEBUGINFOD_URLS");
	opened->session = checked(dwfl_begin(&callbacks));
	Dwfl_Module *module = dwfl_report_elf(opened->session, path, path, -1, 0, true);
	dwfl_report_end(opened->session, NULL, NULL);
	if (module && is_what_ran(module, object, &status, process))
		opened->index = code_index_of(module);
	else
		print_message("%s has been rebuilt or replaced since the run; its call sites are "
			      "shown as "
			      "offsets",
			      object->path);
}

static struct code_index *index_of(const struct object_file *object, const struct process *process)
{
	static struct hash_table objects;

	uint64_t key = hash_word(0, (uintptr_t)object);
	struct opened_object *opened = hash_table_find(&objects, key, NULL, NULL);
	if (!opened) {
		opened = allocate(sizeof *opened);
		hash_table_add(&objects, key, opened);
		open_object(opened, object, process);
	}
	return opened->index;
}

const char *symbol_in_file(const char *path, uint64_t address)
{
	const struct object_file object = {path, path, intern_text("")};
	const struct process now = {.start_unix_ns = UINT64_MAX};
	struct code_index *index = index_of(intern(&object, sizeof object), &now);
	const char *symbol = index ? code_index_symbol(index, address) : NULL;
	return symbol ? intern(symbol, strcspn(symbol, "@")) : NULL;
}

static struct source_place look_up(struct code_index *index, uint64_t return_address)
{
	struct code_place found = code_index_find(index, return_address - 1);
	struct source_place place = {.line = found.line};
	/* A symbol may end in @ and its version. */
	if (found.function)
		place.function = demangled(intern(found.function, strcspn(found.function, "@")));
	if (found.file && *found.file != '/' && found.folder)
		place.folder = redacted_path(intern_text(found.folder));
	if (found.file)
		place.file = redacted_path(intern_text(found.file));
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
	struct code_index *index =
		address.object ? index_of(address.object, call->thread->process) : NULL;
	if (index)
		known->place = look_up(index, address.offset);
	known->place.text = text_of(&known->place, address);
	hash_table_add(&places, hash, known);
	return &known->place;
}

const char *call_site_text(const struct call *call)
{
	struct code_address site = call_site(call);
	return code_address_is_known(site) ? source_place_of(call, site)->text : NULL;
}
