/* A set of pointers, found by a hash and a comparison that the caller supplies. All zeros is an
 * empty table. */
#ifndef DIAGTRACE_COMMON_BASE_HASH_TABLE_H
#define DIAGTRACE_COMMON_BASE_HASH_TABLE_H

#include "common/base/hash.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_table {
	struct hash_entry {
		uint64_t hash;
		void *item;
	} * entries;
	size_t capacity;
	size_t count;
};

/* `matches` may be NULL if no two keys have the same hash. */
static inline void *hash_table_find(const struct hash_table *table, uint64_t hash,
				    bool (*matches)(const void *item, const void *key),
				    const void *key)
{
	for (uint64_t i = hash; table->capacity > 0; i++) {
		const struct hash_entry *entry = &table->entries[i & (table->capacity - 1)];
		if (!entry->item ||
		    (entry->hash == hash && (!matches || matches(entry->item, key))))
			return entry->item;
	}
	return NULL;
}

void hash_table_add(struct hash_table *table, uint64_t hash, void *item);

/* These two are for tables in which no two keys have the same hash. The first adds the item unless
 * the key already has one. The second gives the key's item, and adds one of `size` zero bytes if
 * there is none. */
void hash_table_add_first(struct hash_table *table, uint64_t hash, const void *item);
void *hash_table_obtain(struct hash_table *table, uint64_t hash, size_t size);

/* Frees the table, and each item too if `free_item` is given. */
void hash_table_free(struct hash_table *table, void (*free_item)(void *item));

#endif
