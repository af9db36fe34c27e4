/* A hash table from CUPTI's ids of graph nodes to positions, in zeroed memory of the caller's. */
#ifndef DIAGTRACE_FEATURES_GPU_NODE_IDS_H
#define DIAGTRACE_FEATURES_GPU_NODE_IDS_H

#include "common/base/hash.h"

struct node_ids {
	struct node_id {
		uint64_t id; /* 0 in a free slot */
		uint32_t position;
	} * slots;
	size_t size;
};

static inline size_t node_ids_size(size_t most_ids)
{
	return 2 * most_ids + 1;
}

/* Gives the id's slot, or the free one where it would go. */
static inline struct node_id *node_ids_find(const struct node_ids *table, uint64_t id)
{
	size_t i = hash_word(0, id) % table->size;
	while (table->slots[i].id && table->slots[i].id != id)
		i = (i + 1) % table->size;
	return &table->slots[i];
}

static inline void node_ids_add(const struct node_ids *table, uint64_t id, uint32_t position)
{
	if (id)
		*node_ids_find(table, id) = (struct node_id){id, position};
}

#endif
