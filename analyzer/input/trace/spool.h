/* Copying a trace to a temporary file. A trace is read out of order, which neither a pipe nor gzip
 * allows. */
#ifndef DIAGTRACE_INPUT_TRACE_SPOOL_H
#define DIAGTRACE_INPUT_TRACE_SPOOL_H

#include "base/byte_source.h"

/* Copies the rest to a nameless file under TMPDIR. Gives its descriptor, or -1 after saying why. */
int spool_trace(const char *name, struct byte_source *source);

/* TMPDIR, or /tmp if that cannot be written, as when the job that it was for has ended. */
const char *temporary_folder(void);

/* Gives a descriptor, or -1. */
int open_nameless_file(const char *folder);

#endif
