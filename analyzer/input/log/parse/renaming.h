/* Gives a traced call the name and the values that its vendor's log would give it. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_RENAMING_H
#define DIAGTRACE_INPUT_LOG_PARSE_RENAMING_H

#include "common/base/hash_table.h"
#include "common/call/call.h"

/* The members of the call to replace. With no function, the call is left alone. */
struct renaming {
	const struct function *function;
	const uint64_t *inputs;
	const char *vendor_command;
	const char *left_out;
};

/* `make` runs once for each distinct key, which must have no padding. The cache's items are freed
 * with free(). */
void rename_call(struct call *call, struct hash_table *cache, const void *key, size_t key_size,
		 struct renaming (*make)(const void *key));

#endif
