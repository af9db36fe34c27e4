/* A cache from recent texts to their parsed values. Logs repeat a few commands many times, and
 * checking a command is slow. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_PARSE_CACHE_H
#define DIAGTRACE_INPUT_LOG_PARSE_PARSE_CACHE_H

#include "common/base/hash_table.h"
#include "common/base/span.h"

/* If the text is cached, copies up to `size` bytes of its value. An empty cache is all zeros. */
bool parse_cache_find(const struct hash_table *cache, struct span text, void *value, size_t size);

void parse_cache_add(struct hash_table *cache, struct span text, const void *value, size_t size);

#endif
