#include "input/log/parse/held_calls.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <string.h>

/* These bound the memory. Past the first limit, the held calls are released without waiting for
 * their twins. Past the second, further calls are counted but lose their order. */
#define MOST_DISTINCT_CALLS 8192
#define MOST_ORDERED_CALLS (1U << 20)

struct held_call {
	struct call_draft draft;
	struct log_record record;
	int32_t rank;
	uint64_t count;
};

static size_t input_size(const struct call_draft *draft)
{
	return draft->function->routine->input_words * sizeof *draft->inputs;
}

static bool is_same_call(const void *item, const void *key)
{
	const struct held_call *a = item;
	const struct held_call *b = key;
	return a->rank == b->rank && a->record.pid == b->record.pid &&
	       a->record.totals.calls == b->record.totals.calls &&
	       a->record.totals.left_out == b->record.totals.left_out &&
	       a->record.draft->function == b->record.draft->function &&
	       memcmp(a->draft.inputs, b->draft.inputs, input_size(&a->draft)) == 0;
}

static uint64_t twin_hash(int32_t rank, uint64_t twin_key)
{
	return hash_word((uint32_t)rank, twin_key);
}

void hold_call(struct held_calls *held, struct log *log, int32_t rank,
	       const struct log_record *record)
{
	struct held_call key = {*record->draft, *record, rank, 0};
	uint64_t hash = hash_bytes(
		hash_word(twin_hash(rank, record->pid), (uintptr_t)record->totals.left_out),
		key.draft.inputs, input_size(&key.draft));
	hash = hash_word(hash, record->totals.calls);
	struct held_call *call = hash_table_find(&held->by_content, hash, is_same_call, &key);
	if (!call) {
		if (held->by_content.count == MOST_DISTINCT_CALLS)
			release_calls(held, log);
		call = memcpy(allocate(sizeof key), &key, sizeof key);
		call->record.draft = &call->draft;
		hash_table_add(&held->by_content, hash, call);
	}
	call->count++;
	struct held_call **latest = hash_table_obtain(
		&held->by_twin, twin_hash(rank, record->twin_key), sizeof(struct held_call *));
	*latest = call;
	if (held->order_count < MOST_ORDERED_CALLS)
		APPEND(held->order, held->order_count, call);
}

static bool release(struct log *log, struct held_call *call)
{
	if (call->count == 0)
		return false;
	call->count--;
	log_add_for_rank(log, call->rank, &call->record);
	return true;
}

void release_twin(struct held_calls *held, struct log *log, int32_t rank, uint64_t twin_key)
{
	struct held_call **latest =
		hash_table_find(&held->by_twin, twin_hash(rank, twin_key), NULL, NULL);
	if (latest && release(log, *latest) && held->order_count > 0 &&
	    held->order[held->order_count - 1] == *latest)
		held->order_count--;
}

void release_calls(struct held_calls *held, struct log *log)
{
	for (size_t i = 0; i < held->order_count; i++)
		release(log, held->order[i]);
	for (size_t i = 0; i < held->by_content.capacity; i++) {
		struct held_call *call = held->by_content.entries[i].item;
		while (call && call->count > 0)
			release(log, call);
	}
	hash_table_free(&held->by_content, free);
	hash_table_free(&held->by_twin, free);
	free(held->order);
	*held = (struct held_calls){0};
}
