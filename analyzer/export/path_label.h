/* The name of a profile node in a flame graph, with its kernel and whether it is a query. */
#ifndef DIAGTRACE_EXPORT_PATH_LABEL_H
#define DIAGTRACE_EXPORT_PATH_LABEL_H

#include "common/base/allocate.h"
#include "common/call/profile_tree.h"

/* Not yet escaped. The caller frees it. */
static inline char *path_label(const struct profile_key *key)
{
	return format_text("%s%s%s%s", key->name, key->kernel ? " " : "",
			   key->kernel ? key->kernel : "", key->is_query ? " (query)" : "");
}

#endif
