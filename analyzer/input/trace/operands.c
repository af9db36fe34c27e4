#include "input/trace/operands.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/probe/system_library.h"
#include "input/trace/definitions.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(char *text)
{
	const char *kept = intern_text(text);
	free(text);
	return kept;
}

/* The trace has only the file's name, so that the two can be moved together. */
static const char *beside_trace(struct trace *trace, const struct function *function,
				const char *name)
{
	if (!trace->folder) {
		char *real = realpath(unredacted(trace->process.path), NULL);
		trace->folder = intern(real, real ? (size_t)(strrchr(real, '/') + 1 - real) : 0);
		free(real);
	}
	/* The name is the trace's, then the function's and a number. Only the first is private. */
	const char *own = strstr(name, function->routine->name);
	for (const char *later = own; later && *later;
	     later = strstr(later + 1, function->routine->name))
		own = later;
	int length = (int)(own ? (size_t)(own - name) : strlen(name));
	const char *start = keep(format_text("%s%.*s", trace->folder, length, name));
	return keep(format_text("%s%s", redacted_path(start), name + length));
}

/* The libraries that served one family at one integer width. */
struct servers {
	const struct object_file *first;
	bool are_several;
};

static uint64_t servers_key(const char *family, const struct function *function)
{
	return hash_word(hash_word(0, (uintptr_t)family), function->integer_bits);
}

static void find_servers(struct trace *trace)
{
	for (size_t i = 0; i < trace->process.function_count; i++) {
		const struct function *function = trace->process.functions[i];
		uint64_t key = servers_key(function->routine->family, function);
		struct servers *servers = hash_table_obtain(&trace->servers, key, sizeof *servers);
		servers->first = servers->first ? servers->first : function->library;
		servers->are_several |= function->library && function->library != servers->first;
	}
}

/* The one file that served a family at this function's integer width, unless it is the function's
 * own or the system's. */
static const char *other_library(struct trace *trace, const struct function *function,
				 const char *family)
{
	if (trace->servers.count == 0)
		find_servers(trace);
	const struct servers *servers = hash_table_find(
		&trace->servers, servers_key(intern_text(family), function), NULL, NULL);
	const struct object_file *found = servers && !servers->are_several ? servers->first : NULL;
	return found && found != function->library && !is_system_library(family, found->path)
		       ? found->path
		       : NULL;
}

/* The list of libraries for --lib, lowest first, or NULL if the function's own is enough. A result
 * depends on the BLAS beneath a LAPACK as much as on the LAPACK. */
static const char *libraries_beneath(struct trace *trace, const struct function *function)
{
	const struct catalog_family *family = catalog_find_family(function->routine->family);
	if (!function->library || !family)
		return NULL;
	const char *list = NULL;
	const char *previous = NULL;
	while (family != &catalog_families[family->built_on]) {
		family = &catalog_families[family->built_on];
		const char *path = other_library(trace, function, catalog_text(family->name));
		if (!path || path == previous)
			continue;
		list = keep(format_text("%s:%s", path, list ? list : function->library->path));
		previous = path;
	}
	return list;
}

const struct operand_file *read_operand_file(struct trace *trace, const struct function *function,
					     struct byte_reader *in)
{
	const char *name = trace_defined(trace, TRACE_DEFINE_TEXT, varint_get(in));
	uint64_t threads = varint_get(in);
	if (!name || in->overrun)
		return NULL;
	struct operand_file file = {beside_trace(trace, function, name),
				    libraries_beneath(trace, function), threads};
	return intern(&file, sizeof file);
}
