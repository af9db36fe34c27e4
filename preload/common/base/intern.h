/* One lasting copy of each distinct value, so that equal things from different inputs can be
 * compared as pointers. The copy is followed by a zero byte. */
#ifndef DIAGTRACE_COMMON_BASE_INTERN_H
#define DIAGTRACE_COMMON_BASE_INTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set this while several threads may intern. The preload has a lock of its own for that. */
void intern_set_threaded(bool is_threaded);

/* A structure's padding must have been zeroed. */
const void *intern(const void *bytes, size_t size);

const char *intern_text(const char *text);

/* A hash that no other text has, so a table that uses it need not compare keys. */
uint64_t text_key(const char *text);

#endif
