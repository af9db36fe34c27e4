#include "source/call_source.h"

#include "base/process.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/file_time.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "source/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct known_source {
	struct code_address address;
	const struct source_line *source;
};

/* A source file that is newer than the program has been edited since it was compiled. */
static const struct source_file *file_of(const struct source_place *place,
					 const struct object_file *object)
{
	struct source_file file = {place->file, .language = SOURCE_NATIVE};
	if (place->folder) {
		char *path = format_text("%s/%s", place->folder, place->file);
		file.path = intern_text(path);
		free(path);
	}
	struct stat text;
	struct stat program;
	if (file.path && !is_redacting() && stat(file.path, &text) == 0 &&
	    stat(object->path, &program) == 0 &&
	    modified_ns_of(&text) <= modified_ns_of(&program)) {
		file.size = (uint64_t)text.st_size;
		file.modified_ns = modified_ns_of(&text);
	}
	return intern(&file, sizeof file);
}

/* gfortran's symbol for the procedure fit in the module model is __model_MOD_fit. */
static const char *as_written(const char *function)
{
	const char *module = function;
	const char *mark = function && skip_prefix(&module, "__") ? strstr(module, "_MOD_") : NULL;
	if (!mark)
		return function;
	char *name = format_text("%.*s::%s", (int)(mark - module), module, mark + strlen("_MOD_"));
	function = intern_text(name);
	free(name);
	return function;
}

static bool has_address(const void *item, const void *key)
{
	const struct code_address *a = &((const struct known_source *)item)->address;
	const struct code_address *b = key;
	return a->object == b->object && a->offset == b->offset;
}

static const struct source_line *source_at(const struct call *call, struct code_address address)
{
	static struct hash_table sources;

	uint64_t hash = hash_word(hash_word(0, (uintptr_t)address.object), address.offset);
	struct known_source *known = hash_table_find(&sources, hash, has_address, &address);
	if (known)
		return known->source;
	const struct source_place *place = source_place_of(call, address);
	struct source_line source = {file_of(place, address.object),
				     place->function || place->file ? as_written(place->function)
								    : place->text,
				     place->file ? (uint64_t)place->line : 0};
	known = allocate(sizeof *known);
	*known = (struct known_source){address, intern(&source, sizeof source)};
	hash_table_add(&sources, hash, known);
	return known->source;
}

static bool is_installed(const struct object_file *object)
{
	return !object || has_prefix(object->path, "/usr/lib") ||
	       has_prefix(object->path, "/lib") || strstr(object->path, "-packages/");
}

/* With DIAGTRACE_BACKTRACE, a call that a library makes for the program can be traced back further.
 */
const struct source_line *call_source(const struct call *call)
{
	if (call->source)
		return call->source;
	struct code_address site = call_level(call) > 1 ? call->outer_site : call_site(call);
	for (size_t i = 0; call->stack && i < call->stack->count && is_installed(site.object); i++)
		if (!is_installed(call->stack->frames[i].object) &&
		    source_at(call, call->stack->frames[i])->line)
			site = call->stack->frames[i];
	return code_address_is_known(site) ? source_at(call, site) : NULL;
}

const struct source_line *call_users_source(const struct call *call)
{
	if (call->source || call->is_logged)
		return call->source;
	return call->thread->process->has_interpreter ? NULL : call_source(call);
}

bool call_is_from_users_code(const struct call *call)
{
	const struct object_file *object = call->site_object;
	if (call->thread->process->has_interpreter || is_installed(object) ||
	    has_prefix(object->path, "/usr/bin/"))
		return false;
	/* A library with a soname and no line numbers is most likely someone else's. */
	return !object->soname || !*object->soname || source_at(call, call_site(call))->line;
}

const char *source_language_name(const struct source_line *source)
{
	static const char *const names[SOURCE_LANGUAGE_COUNT + 1] = {
		[SOURCE_NATIVE] = "native", [SOURCE_PYTHON] = "python", [SOURCE_R] = "r",
		[SOURCE_JULIA] = "julia",   [SOURCE_OCTAVE] = "octave",
	};
	return names[source->file->language];
}

/* Each interpreter has its own name for code that is in no function. */
static bool is_top_level(const struct source_line *source)
{
	const char *function = source->function;
	return !function || strcmp(function, "<module>") == 0 ||
	       strcmp(function, "<top level>") == 0 || strcmp(function, "top-level scope") == 0;
}

const char *source_label(const struct source_line *source, bool whole_path)
{
	const char *path = source->file->path;
	if (!path)
		return source->function ? source->function : intern_text("?");
	const char *file = whole_path ? path : basename(path);
	char *place = source->line ? format_text("%s:%" PRIu64, file, source->line)
				   : format_text("%s", file);
	char *whole =
		is_top_level(source) ? NULL : format_text("%s in %s", place, source->function);
	const char *label = intern_text(whole ? whole : place);
	free(whole);
	free(place);
	return label;
}
