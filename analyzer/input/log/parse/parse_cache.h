/* What recent texts were read as. A log repeats a few commands, which are slow to check. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_PARSE_CACHE_H
#define DIAGTRACE_INPUT_LOG_PARSE_PARSE_CACHE_H

#include "common/base/hash_table.h"
#include "common/base/span.h"

/* Copies out what was kept for the text, if it still is, up to `size` bytes. The table starts as
 * zeros. */
bool parse_cache_find(const struct hash_table *cache, struct span text, void *value, size_t size);

void parse_cache_add(struct hash_table *cache, struct span text, const void *value, size_t size);

#endif
