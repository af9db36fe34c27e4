/* Types, literals and argument lists in C. The texts that these functions give are interned. */
#ifndef DIAGTRACE_BENCH_EMIT_SYNTAX_H
#define DIAGTRACE_BENCH_EMIT_SYNTAX_H

#include "common/catalog/catalog.h"

#include <stdio.h>

const char *emit_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *c_type(enum catalog_type type);
const char *real_literal(double real, bool single_precision);
const char *string_literal(const char *text);

/* Gives the column that follows the tabs. */
int print_indent(FILE *out, int depth);

/* Joins items with commas, and starts a new line, indented by `depth`, before column 100. */
struct wrapped_list {
	FILE *out;
	int depth;
	int column;
	size_t count;
};

void list_add(struct wrapped_list *list, const char *item);

#endif
