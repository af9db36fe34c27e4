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
	/* The file's name is the trace's name, the function's name and a number. Only the first
	 * part needs redacting. */
	const char *own = strstr(name, function->routine->name);
	for (const char *later = own; later && *later;
	     later = strstr(later + 1, function->routine->name))
		own = later;
	int length = (int)(own ? (size_t)(own - name) : strlen(name));
	const char *start = keep(format_text("%s%.*s", trace->folder, length, name));
	return keep(format_text("%s%s", redacted_path(start), name + length));
}

/* The libraries that provide one family at one integer width. */
struct providers {
	const struct object_file *first;
	bool are_several;
};

static uint64_t providers_key(const char *family, const struct function *function)
{
	return hash_word(hash_word(0, (uintptr_t)family), function->integer_bits);
}

static void find_providers(struct trace *trace)
{
	for (size_t i = 0; i < trace->process.function_count; i++) {
		const struct function *function = trace->process.functions[i];
		uint64_t key = providers_key(function->routine->family, function);
		struct providers *providers =
			hash_table_obtain(&trace->providers, key, sizeof *providers);
		providers->first = providers->first ? providers->first : function->library;
		providers->are_several |=
			function->library && function->library != providers->first;
	}
}

/* The path of the only library that provides the family at this function's integer width. NULL if
 * there are several, or if it is the function's own library, the system's or the program. */
static const char *other_library(struct trace *trace, const struct function *function,
				 const char *family)
{
	if (trace->providers.count == 0)
		find_providers(trace);
	const struct providers *providers = hash_table_find(
		&trace->providers, providers_key(intern_text(family), function), NULL, NULL);
	const struct object_file *found =
		providers && !providers->are_several ? providers->first : NULL;
	return found && found != function->library && *found->soname &&
			       !is_system_library(family, found->path)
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
		const char *above = list			 ? list
				    : *function->library->soname ? function->library->path
								 : NULL;
		list = above ? keep(format_text("%s:%s", path, above)) : path;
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
