#include "input/log/parse/renaming.h"

#include "common/base/allocate.h"

#include <string.h>

struct key {
	const void *bytes;
	size_t size;
};

struct row {
	struct renaming renaming;
	size_t key_size;
	char key[];
};

static bool has_key(const void *item, const void *wanted)
{
	const struct row *row = item;
	const struct key *key = wanted;
	return row->key_size == key->size && memcmp(row->key, key->bytes, key->size) == 0;
}

void rename_call(struct call *call, struct hash_table *cache, const void *key, size_t key_size,
		 struct renaming (*make)(const void *key))
{
	uint64_t hash = hash_bytes(0, key, key_size);
	struct row *row = hash_table_find(cache, hash, has_key, &(struct key){key, key_size});
	if (!row) {
		row = allocate(sizeof *row + key_size);
		row->renaming = make(key);
		row->key_size = key_size;
		memcpy(row->key, key, key_size);
		hash_table_add(cache, hash, row);
	}
	if (!row->renaming.function)
		return;
	call->function = row->renaming.function;
	call->inputs = row->renaming.inputs;
	call->vendor_command = row->renaming.vendor_command;
	call->left_out = row->renaming.left_out;
}
