/* Holding back the calls from a form of log that lacks some arguments. A fuller record of the same
 * call may come much later, and should be the one that supplies the bench line. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_HELD_CALLS_H
#define DIAGTRACE_INPUT_LOG_PARSE_HELD_CALLS_H

#include "common/base/hash_table.h"
#include "input/log/parse/format.h"

/* Initialise it to zeros. */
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

/* Adds the remaining calls to the log in their original order, and frees everything. */
void release_calls(struct held_calls *held, struct log *log);

#endif
