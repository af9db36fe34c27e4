/* What a descriptor was set to, where MIOpen does not print it with the descriptor. A log gives
 * descriptors no address, so they are known only by what it does print, such as their lengths. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_MEMORY_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_MEMORY_H

#include "common/base/hash_table.h"
#include "input/log/miopen/shape.h"

enum miopen_property {
	MIOPEN_DATATYPE,
	MIOPEN_LAYOUT_LETTERS, /* interned */
	MIOPEN_DEFAULT_INDEX_MODE,
	MIOPEN_INDEX_MODE,
};

/* One thread's view. */
struct miopen_memory {
	struct hash_table *facts; /* shared by all threads; its items are to be freed */
	int32_t rank;
	uint64_t computing_calls;
};

void miopen_remember(struct miopen_memory *memory, enum miopen_property property,
		     const struct miopen_numbers *descriptor, int64_t value);

/* Where like descriptors were given different values, there is an answer only if this thread has
 * set just one of them since its last computing call. */
bool miopen_recall(const struct miopen_memory *memory, enum miopen_property property,
		   const struct miopen_numbers *descriptor, int64_t *value);

#endif
