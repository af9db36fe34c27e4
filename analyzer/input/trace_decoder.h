/* Turning one thread's records into calls. */
#ifndef DIAGTRACE_TRACE_DECODER_H
#define DIAGTRACE_TRACE_DECODER_H

#include "input/trace_file.h"

enum call_event {
	NO_MORE_CALLS,
	CALL_ENTERED,
	CALL_ENDED,
};

/* A summary's totals go to `totals_sink` when their turn comes. A call that was open when a trace
 * turned into a summary has a count of 0, and a time only if there is no such sink. */
struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream,
			     call_sink *totals_sink, void *context);

/* Every call that is entered also ends. It stays valid until the next event after that. */
enum call_event decoder_next(struct decoder *decoder, struct call **call);

void decoder_close(struct decoder *decoder);

#endif
