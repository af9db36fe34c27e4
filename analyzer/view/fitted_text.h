/* Fitting text that is already escaped, and may have colours, to the width of the report. */
#ifndef DIAGTRACE_VIEW_FITTED_TEXT_H
#define DIAGTRACE_VIEW_FITTED_TEXT_H

#include <stdio.h>

#define REPORT_COLUMNS 100

size_t columns_of(const char *text);

/* Indents each line by `indent`. One that is too long is broken at a space, and its rest is
 * indented by `hanging_indent`. */
void print_wrapped(FILE *out, const char *text, size_t indent, size_t hanging_indent);

/* Indents each line, and ends one that is too long with dots. */
void print_clipped(FILE *out, const char *text, size_t indent);

#endif
