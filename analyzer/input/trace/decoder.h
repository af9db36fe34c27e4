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
 * time, since it is counted later. Calls that were only counted come last; see counters.h. */
void decode_stream(struct trace *trace, const struct trace_stream *stream, enum summing summing,
		   call_sink *sink, void *context);

#define END_OF_STREAM SIZE_MAX

/* A thread's records, from the first call that starts in one chunk to the first that starts in
 * another. Decoding sets the states. Two ranges fit together if the state at the end of one is that
 * at the start of the other. */
struct stream_range {
	const struct trace_stream *stream;
	size_t first_chunk;
	size_t end_chunk; /* or END_OF_STREAM, which takes in a summary */
	uint64_t start_state;
	uint64_t end_state;
};

/* As decode_stream, with the differences that parts.h lists. Gives false if no call starts in one
 * of the two chunks. */
bool decode_range(struct trace *trace, struct stream_range *range, enum summing summing,
		  call_sink *sink, void *context);

/* Opens a decoder for decoder_next. It skips a summary's totals, and a call that was open when the
 * summary began has a count of 0. */
struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream);

/* Every call that is entered also ends. It stays valid until the event after its end. */
enum call_event decoder_next(struct decoder *decoder, struct call **call);

void decoder_close(struct decoder *decoder);

#endif
