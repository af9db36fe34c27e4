/* Taking the string literals and comments out of source code. Either may hold a password or a
 * private path, and reports get pasted into public places. */
#ifndef DIAGTRACE_SOURCE_LITERALS_H
#define DIAGTRACE_SOURCE_LITERALS_H

#include "common/format/trace_format.h"

/* Gives a copy with the same lines, in which each literal's contents are stars and comments are
 * gone. A letter, an option such as "fro" and einsum's subscripts are kept. For compiled code the
 * file's name tells the language. The caller frees it. It is NULL if the language is not one that
 * this can read. */
char *without_literals(const char *text, enum source_language language, const char *path);

#endif
