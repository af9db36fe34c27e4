#include "common/base/hash_table.h"

#include "common/base/allocate.h"

static void place(struct hash_table *table, struct hash_entry entry)
{
	uint64_t i = entry.hash;
	while (table->entries[i & (table->capacity - 1)].item)
		i++;
	table->entries[i & (table->capacity - 1)] = entry;
	table->count++;
}

void hash_table_add(struct hash_table *table, uint64_t hash, void *item)
{
	if (2 * (table->count + 1) > table->capacity) {
		struct hash_table larger = {.capacity = table->capacity ? 2 * table->capacity : 16};
		larger.entries = allocate(larger.capacity * sizeof *larger.entries);
		for (size_t i = 0; i < table->capacity; i++)
			if (table->entries[i].item)
				place(&larger, table->entries[i]);
		deallocate(table->entries);
		*table = larger;
	}
	place(table, (struct hash_entry){hash, item});
}

void hash_table_add_first(struct hash_table *table, uint64_t hash, const void *item)
{
	if (!hash_table_find(table, hash, NULL, NULL))
		hash_table_add(table, hash, (void *)item);
}

void *hash_table_obtain(struct hash_table *table, uint64_t hash, size_t size)
{
	void *item = hash_table_find(table, hash, NULL, NULL);
	if (!item) {
		item = allocate(size);
		hash_table_add(table, hash, item);
	}
	return item;
}

void hash_table_free(struct hash_table *table, void (*free_item)(void *item))
{
	for (size_t i = 0; free_item && i < table->capacity; i++)
		if (table->entries[i].item)
			free_item(table->entries[i].item);
	deallocate(table->entries);
	*table = (struct hash_table){0};
}
