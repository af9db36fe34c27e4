/* One block of MIOPEN_ENABLE_LOGGING: a function, and `name = value` for each parameter. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_BLOCK_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_BLOCK_H

#include "input/log/miopen/memory.h"
#include "input/log/parse/format.h"

#define MIOPEN_MOST_PARAMETERS 128

struct miopen_block {
	char function[96];
	char *text; /* name, value, name..., each ended by a zero; the owner frees it */
	size_t length;
	size_t capacity;
	uint16_t starts[MIOPEN_MOST_PARAMETERS]; /* of the names */
	unsigned count;
	bool is_unprefixed; /* its lines lack the prefix, as in 1.x, which has only NCHW */
};

/* Fails if there is no room, or if the block has that parameter already. */
bool miopen_block_add(struct miopen_block *block, struct span name, const char *value);

/* Whether a function of that name does work, and does not just handle descriptors or settings. */
bool miopen_computes(const char *function);

/* Fails if a descriptor is absent or garbled, or if the descriptors are not those of one call. */
bool miopen_read_block(struct log *log, const struct miopen_block *block,
		       struct miopen_memory *memory, struct call_draft *draft);

/* The name of a value that changes the call's work but is missing from its block, or NULL. */
const char *miopen_block_left_out(const struct miopen_block *block, const struct call_draft *draft);

#endif
