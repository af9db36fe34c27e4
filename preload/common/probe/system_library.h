/* The libraries that a program gets on this machine when it asks for nothing special. */
#ifndef DIAGTRACE_COMMON_PROBE_SYSTEM_LIBRARY_H
#define DIAGTRACE_COMMON_PROBE_SYSTEM_LIBRARY_H

#include <stdbool.h>

/* The real path of the family's default library, interned, or NULL. */
const char *system_library_path(const char *family);

/* `path` is a real path. */
bool is_system_library(const char *family, const char *path);

#endif
