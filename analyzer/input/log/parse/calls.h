/* Turning the records of all the logs into calls. A call that is logged in several forms counts
 * once. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_CALLS_H
#define DIAGTRACE_INPUT_LOG_PARSE_CALLS_H

#include "base/process.h"
#include "input/log/parse/record.h"

struct log_calls *log_calls_open(call_sink *sink, void *context);

/* Fails if a sum of calls or of times would pass its limit. */
bool log_calls_add(struct log_calls *calls, const struct process *process, int32_t rank,
		   const struct log_record *record);

void log_calls_close(struct log_calls *calls);

#endif
