/* Turning one thread's records into calls. */
#ifndef DIAGTRACE_INPUT_TRACE_DECODER_H
#define DIAGTRACE_INPUT_TRACE_DECODER_H

#include "input/trace/summing.h"
#include "input/trace/trace.h"

enum call_event {
	NO_MORE_CALLS,
	CALL_ENTERED,
	CALL_ENDED,
};

/* Gives each call as it ends, and a summary's totals when their turn comes. A call that was open
 * when a trace turned into a summary has no count and no time. */
void decode_stream(struct trace *trace, const struct trace_stream *stream, enum summing summing,
		   call_sink *sink, void *context);

/* For asking for one event at a time. Totals are left out, and a call that was open when they began
 * has a count of 0. */
struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream);

/* Every call that is entered also ends. It stays valid until the event after its end. */
enum call_event decoder_next(struct decoder *decoder, struct call **call);

void decoder_close(struct decoder *decoder);

#endif
