#include "sysinfo/implementation.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/prefix.h"
#include "common/probe/library_probe.h"
#include "sysinfo/library_facts.h"

#include <regex.h>
#include <stdlib.h>

static const struct implementation *named_by(const struct fact *fact_or_null)
{
	FOR_EACH_IMPLEMENTATION(known)
		if (fact_or_null && !known->catch_all &&
		    has_prefix(fact_or_null->value, catalog_text(known->name)))
			return known;
	return NULL;
}

/* The catalog's expressions leave out the end of the file's name. The whole is anchored, so that
 * matching takes time linear in the path's length. */
static regex_t *compile_paths(const struct implementation *known)
{
	char *text = format_text("^.*(%s)[^/]*$", catalog_text(known->paths));
	for (char *space = text; (space = strchr(space, ' '));)
		*space = '|';
	regex_t *pattern = allocate(sizeof *pattern);
	checked(regcomp(pattern, text, REG_EXTENDED | REG_NOSUB) ? NULL : text);
	free(text);
	return pattern;
}

static bool path_matches(const char *path, const struct implementation *known)
{
	static struct hash_table patterns;

	if (!known->paths)
		return false;
	uint64_t key = hash_word(0, known->paths);
	if (!hash_table_find(&patterns, key, NULL, NULL))
		hash_table_add(&patterns, key, compile_paths(known));
	return regexec(hash_table_find(&patterns, key, NULL, NULL), path, 0, NULL, 0) == 0;
}

/* Each of the optimised libraries gives a version of its own. So one that gave only LAPACK's is
 * none of them, and its path can tell only whether it is the reference. */
const struct implementation *implementation_of(const struct process *process,
					       const struct object_file *library)
{
	const struct fact *version = library_fact(process, LIBRARY_VERSIONS, library);
	const struct fact *contents = library_fact(process, LIBRARY_IMPLEMENTATIONS, library);
	if (named_by(version))
		return named_by(version);
	if (contents)
		return named_by(contents);
	FOR_EACH_IMPLEMENTATION(known)
		if ((!version || known->unoptimised) && path_matches(library->path, known))
			return known;
	return NULL;
}
