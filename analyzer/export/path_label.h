/* What the frames of a flame graph, and the slices of a timeline, are called. */
#ifndef DIAGTRACE_EXPORT_PATH_LABEL_H
#define DIAGTRACE_EXPORT_PATH_LABEL_H

#include "common/base/allocate.h"
#include "common/call/profile_tree.h"

#include <string.h>

/* With its kernel, and whether it is a query. Not yet escaped. The caller frees it. */
static inline char *path_label(const struct profile_key *key)
{
	return format_text("%s%s%s%s", key->name, key->kernel ? " " : "",
			   key->kernel ? key->kernel : "", key->is_query ? " (query)" : "");
}

/* False for NULL, and for a bare address in a stripped program, which tells a reader nothing. */
static inline bool source_has_name(const struct source_line *source)
{
	return source &&
	       (source->file->path || (source->function && !strstr(source->function, "+0x")));
}

#endif
