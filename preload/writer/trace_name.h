/* Choosing the trace's path, and creating the file so that no two processes share one. */
#ifndef DIAGTRACE_WRITER_TRACE_NAME_H
#define DIAGTRACE_WRITER_TRACE_NAME_H

#include "runtime/storage.h"

#include <limits.h>

/* Fills in %p, %h, %r, %q{VAR} and %%. Fails on any other, or if the result does not fit. */
bool trace_name_expand(const char *pattern, char *path, size_t size);

struct claimed_file {
	int descriptor;
	bool locked; /* the lock tells readers that the writer is still running */
};

/* Fails with errno set. It may be called several times. */
typedef bool header_writer(const struct claimed_file *file);

/* These two need a spare stack. The first says whether a new trace would displace one of another
 * run, or pass for the newest run in its folder. */
bool trace_name_would_hide_a_run(void);

/* Creates a file with a header and gives its absolute path. On failure, gives the reason, and errno
 * if there is one or else 0. */
const char *trace_name_claim(char path[PATH_MAX], struct claimed_file *file,
			     header_writer *write_header);

#endif
