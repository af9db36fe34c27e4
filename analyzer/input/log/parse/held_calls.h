/* Calls from a form of log that says less than the others. They are held back until the log ends,
 * so that a fuller record of the same call, which may come much later, decides its line. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_HELD_CALLS_H
#define DIAGTRACE_INPUT_LOG_PARSE_HELD_CALLS_H

#include "common/base/hash_table.h"
#include "input/log/parse/format.h"

/* It starts as zeros. */
struct held_calls {
	struct hash_table by_content;
	struct hash_table by_twin;
	struct held_call **order;
	size_t order_count;
};

/* The record must have no times and no vendor's command. */
void hold_call(struct held_calls *held, struct log *log, int32_t rank,
	       const struct log_record *record);

/* Adds the latest held call with that key, if there is one, so that its twin can follow it. */
void release_twin(struct held_calls *held, struct log *log, int32_t rank, uint64_t twin_key);

/* Adds the rest in the order in which they came, and frees everything. */
void release_calls(struct held_calls *held, struct log *log);

#endif
