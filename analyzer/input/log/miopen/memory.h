/* Remembering the settings of descriptors, such as a tensor's data type, which MIOpen logs only
 * when they are set. The log gives descriptors no addresses, so each is identified by what it does
 * show, such as its lengths. */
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

/* Descriptors that look alike may have been given different values. There is then an answer only if
 * this thread has set just one of those values since its last computing call. */
bool miopen_recall(const struct miopen_memory *memory, enum miopen_property property,
		   const struct miopen_numbers *descriptor, int64_t *value);

#endif
