#include "input/log/parse/parse_cache.h"

#include "common/base/allocate.h"

#include <stdlib.h>

#define MOST_ENTRIES 2048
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

bool memo_recall(const struct hash_table *memo, struct span text, void *value, size_t size)
{
	const struct entry *entry =
		hash_table_find(memo, hash_bytes(0, text.start, text.length), has_text, &text);
	if (entry)
		memcpy(value, entry->text_then_value + entry->length,
		       entry->value_size < size ? entry->value_size : size);
	return entry != NULL;
}

void memo_keep(struct hash_table *memo, struct span text, const void *value, size_t size)
{
	if (text.length > LONGEST_TEXT)
		return;
	if (memo->count == MOST_ENTRIES)
		hash_table_free(memo, free);
	struct entry *entry = allocate(sizeof *entry + text.length + size);
	entry->length = text.length;
	entry->value_size = size;
	memcpy(mempcpy(entry->text_then_value, text.start, text.length), value, size);
	hash_table_add(memo, hash_bytes(0, text.start, text.length), entry);
}
