/* A sequence of chunks that any thread adds length-prefixed records to, in the critical section. */
#ifndef DIAGTRACE_WRITER_SHARED_STREAM_H
#define DIAGTRACE_WRITER_SHARED_STREAM_H

#include "writer/chunk.h"

struct shared_stream {
	enum trace_chunk_kind kind;
	uint32_t generation; /* of the file that it last wrote to */
	uint32_t sequence;
	uint32_t cuts; /* how many there had been when its chunk was opened */
	struct chunk chunk;
};

/* The file must be open. */
bool shared_stream_append(struct shared_stream *stream, uint8_t tag, const uint8_t *payload,
			  size_t length);

/* Sends later records to new chunks, for an excerpt. Definitions are copied whole, so they go on.
 */
void shared_streams_cut(void);

/* At the end of a span. */
void shared_stream_release(struct shared_stream *stream);

#endif
