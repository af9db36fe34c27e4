#include "common/base/intern.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"

#include <pthread.h>
#include <string.h>

struct bytes {
	const void *bytes;
	size_t size;
};

static bool same_bytes(const void *item, const void *key)
{
	const struct bytes *a = item;
	const struct bytes *b = key;
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static bool needs_lock;

void intern_set_threaded(bool is_threaded)
{
	needs_lock = is_threaded;
}

const void *intern(const void *bytes, size_t size)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct hash_table copies;

	struct bytes wanted = {size ? bytes : "", size};
	uint64_t hash = hash_bytes(0, wanted.bytes, size);
	if (needs_lock)
		pthread_mutex_lock(&lock);
	struct bytes *copy = hash_table_find(&copies, hash, same_bytes, &wanted);
	if (!copy) {
		copy = allocate(sizeof *copy + size + 1);
		*copy = (struct bytes){memcpy(copy + 1, wanted.bytes, size), size};
		hash_table_add(&copies, hash, copy);
	}
	if (needs_lock)
		pthread_mutex_unlock(&lock);
	return copy->bytes;
}

const char *intern_text(const char *text)
{
	return intern(text, strlen(text));
}

uint64_t text_key(const char *text)
{
	return hash_word(0, (uintptr_t)intern_text(text));
}
