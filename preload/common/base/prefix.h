/* Testing how a text starts. */
#ifndef DIAGTRACE_COMMON_BASE_PREFIX_H
#define DIAGTRACE_COMMON_BASE_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Leaves the text as it is if the prefix is not there. */
static inline bool skip_prefix(const char **text, const char *prefix)
{
	bool found = has_prefix(*text, prefix);
	*text += found ? strlen(prefix) : 0;
	return found;
}

#endif
