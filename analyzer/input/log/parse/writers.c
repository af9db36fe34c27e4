#include "input/log/parse/writers.h"

#include "common/base/allocate.h"

#include <stdlib.h>

static uint64_t key_of(int32_t rank, uint32_t tid)
{
	return hash_word(0, (uint64_t)tid << 32 | (uint32_t)rank);
}

void *find_writer(const struct writers *writers, int32_t rank, uint32_t tid)
{
	return hash_table_find(&writers->by_id, key_of(rank, tid), NULL, NULL);
}

void *writer_of(struct log *log, struct writers *writers, int32_t rank, uint32_t tid, size_t size)
{
	void *state = find_writer(writers, rank, tid);
	if (state)
		return state;
	if (writers->count == LOG_MOST_WRITERS)
		log_refuse(log, LOG_MOST_WRITERS, "ranks or threads");
	state = allocate(size);
	hash_table_add(&writers->by_id, key_of(rank, tid), state);
	APPEND(writers->states, writers->count, state);
	return state;
}

void writers_free(struct writers *writers)
{
	hash_table_free(&writers->by_id, free);
	free(writers->states);
}
