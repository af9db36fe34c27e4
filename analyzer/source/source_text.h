/* The text of a source line, from the file on this machine. No trace holds any. */
#ifndef DIAGTRACE_SOURCE_SOURCE_TEXT_H
#define DIAGTRACE_SOURCE_SOURCE_TEXT_H

#include "common/call/call.h"

/* Gives the line without its indentation, comment or the contents of its strings. It is interned,
 * and not yet escaped. NULL if the file has gone or changed since the run, and under --redact. */
const char *source_text(const struct source_line *source);

/* The line as written, which may hold a secret and must never be shown. The caller frees it. */
char *private_source_text(const struct source_line *source);

#endif
