/* DIAGTRACE_INCLUDE and DIAGTRACE_EXCLUDE: lists of families and name globs. These functions need
 * the critical section. */
#ifndef DIAGTRACE_RUNTIME_FILTER_H
#define DIAGTRACE_RUNTIME_FILTER_H

#include "common/catalog/catalog.h"

#define PATTERN_SEPARATORS ", \t\r\n"

bool filter_selects(const struct catalog_function *function);

/* The first pattern in a list that no function matches, or NULL. */
const char *filter_first_unmatched(const char *patterns);

#endif
