#include "input/log/parse/parse_cache.h"

#include "common/base/allocate.h"

#include <stdlib.h>

/* Room for the commands of a network with 2,000 shapes, each in three directions. */
#define ROOM ((size_t)8 << 20)
#define LONGEST_TEXT 2048

struct entry {
	size_t length;
	size_t value_size;
	char text_then_value[];
};

static bool has_text(const void *item, const void *key)
{
	const struct entry *entry = item;
	const struct span *text = key;
	return entry->length == text->length &&
	       memcmp(entry->text_then_value, text->start, text->length) == 0;
}

bool parse_cache_find(const struct hash_table *cache, struct span text, void *value, size_t size)
{
	const struct entry *entry =
		hash_table_find(cache, hash_bytes(0, text.start, text.length), has_text, &text);
	if (entry)
		memcpy(value, entry->text_then_value + entry->length,
		       entry->value_size < size ? entry->value_size : size);
	return entry != NULL;
}

void parse_cache_add(struct hash_table *cache, struct span text, const void *value, size_t size)
{
	if (text.length > LONGEST_TEXT)
		return;
	/* The entries of one cache are of much the same size, so this one stands for them all. */
	size_t entry_size = sizeof(struct entry) + text.length + size;
	if (cache->count * entry_size > ROOM)
		hash_table_free(cache, free);
	struct entry *entry = allocate(entry_size);
	entry->length = text.length;
	entry->value_size = size;
	memcpy(mempcpy(entry->text_then_value, text.start, text.length), value, size);
	hash_table_add(cache, hash_bytes(0, text.start, text.length), entry);
}
