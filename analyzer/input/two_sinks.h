/* Reading traces twice at once, for totals that depend on the order of the calls and so cannot be
 * cut into parts. */
#ifndef DIAGTRACE_INPUT_TWO_SINKS_H
#define DIAGTRACE_INPUT_TWO_SINKS_H

#include "common/call/call.h"

/* `second` may run on another thread. The two may intern, and must share nothing else that either
 * changes. `second` must not read what is known of a process only once its calls have been read. */
struct two_sinks {
	call_sink *first;
	call_sink *second;
	void *context;
};

struct trace;

/* Gives every call to both sinks, with equal repeats summed. Gives false, and reads nothing, if a
 * second thread would not help or is not safe. */
bool traces_read_twice(struct trace *const *traces, size_t count, const struct two_sinks *sinks);

#endif
