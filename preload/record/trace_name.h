/* Choosing the trace's path, and creating the file so that no two processes share one. */
#ifndef DIAGTRACE_TRACE_NAME_H
#define DIAGTRACE_TRACE_NAME_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define TRACE_DEFAULT_NAME "trace.bin"

/* Fills in %p, %h, %r, %q{VAR} and %%. Fails on any other, or if the result does not fit. */
bool trace_name_expand(const char *pattern, char *path, size_t size);

/* If this fails, errno is from the first folder that could not be made. */
bool make_parents(char *path);

struct claimed_file {
	int descriptor;
	bool locked;
};

/* Creates an empty file and gives its absolute path. On failure, gives the reason. */
const char *trace_name_claim(char path[PATH_MAX], struct claimed_file *file);

#endif
