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

/* Gives each call as it ends. A summary's totals come after the single calls, and before the calls
 * in its double buffer. A call that was open when the trace became a summary has no count and no
 * time, since it is counted later. */
void decode_stream(struct trace *trace, const struct trace_stream *stream, enum summing summing,
		   call_sink *sink, void *context);

/* Opens a decoder for decoder_next. It skips a summary's totals, and a call that was open when the
 * summary began has a count of 0. */
struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream);

/* Every call that is entered also ends. It stays valid until the event after its end. */
enum call_event decoder_next(struct decoder *decoder, struct call **call);

void decoder_close(struct decoder *decoder);

#endif
