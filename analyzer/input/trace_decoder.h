/* Turning one thread's records into calls. A call that a library only forwards to another library,
 * under the same name, comes out as one call, served by the inner library. */
#ifndef DIAGTRACE_TRACE_DECODER_H
#define DIAGTRACE_TRACE_DECODER_H

#include "input/trace_file.h"

enum call_event {
	NO_MORE_CALLS,
	CALL_ENTERED,
	CALL_ENDED,
};

struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream);

/* Every call that is entered also ends. It stays valid until the next event after that. */
enum call_event decoder_next(struct decoder *decoder, struct call **call);

void decoder_close(struct decoder *decoder);

#endif
