#ifndef DIAGTRACE_TEST_TEXT_H
#define DIAGTRACE_TEST_TEXT_H

#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* A list of strings that ends in NULL and lives as long as the enclosing block. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These lists last as long as the test. A null one is taken as empty. */
#define EXTENDED(list, ...) joined_lists(list, LIST(__VA_ARGS__))
const char *const *joined_lists(const char *const *first, const char *const *second);

PRINTF_LIKE char *formatted(const char *format, ...);
size_t count_occurrences(const char *text, const char *part);
void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

/* What follows the first `start`, without the newline. Fails if there is none. */
char *rest_of_line(const char *text, const char *start);

/* With one space for each run of spaces and newlines, which undoes the report's wrapping. */
char *unwrapped(const char *text);

/* Compares strings for qsort and bsearch. */
int by_text(const void *left, const void *right);

#endif
