#include "input/log/miopen/memory.h"

#include "common/base/allocate.h"

struct fact {
	int64_t value;
	uint64_t computing_calls; /* that the thread had made when it was set */
	bool is_disputed;
};

/* `thread` is NULL for what the whole process has set. */
static uint64_t key_of(const struct miopen_memory *memory, const void *thread,
		       enum miopen_property property, const struct miopen_numbers *descriptor)
{
	uint64_t key = hash_word(hash_word(property, (uint32_t)memory->rank), (uintptr_t)thread);
	for (size_t i = 0; i < descriptor->count; i++)
		key = hash_word(key, descriptor->items[i]);
	return key;
}

static void note(struct hash_table *facts, uint64_t key, struct fact latest)
{
	struct fact *fact = hash_table_find(facts, key, NULL, NULL);
	if (!fact) {
		fact = allocate(sizeof *fact);
		hash_table_add(facts, key, fact);
	} else if (fact->computing_calls == latest.computing_calls) {
		latest.is_disputed = fact->is_disputed || fact->value != latest.value;
	}
	*fact = latest;
}

void miopen_remember(struct miopen_memory *memory, enum miopen_property property,
		     const struct miopen_numbers *descriptor, int64_t value)
{
	note(memory->facts, key_of(memory, NULL, property, descriptor),
	     (struct fact){.value = value});
	note(memory->facts, key_of(memory, memory, property, descriptor),
	     (struct fact){value, memory->computing_calls, false});
}

bool miopen_recall(const struct miopen_memory *memory, enum miopen_property property,
		   const struct miopen_numbers *descriptor, int64_t *value)
{
	const struct fact *fact = hash_table_find(
		memory->facts, key_of(memory, memory, property, descriptor), NULL, NULL);
	if (!fact || fact->computing_calls != memory->computing_calls)
		fact = hash_table_find(memory->facts, key_of(memory, NULL, property, descriptor),
				       NULL, NULL);
	if (!fact || fact->is_disputed)
		return false;
	*value = fact->value;
	return true;
}
