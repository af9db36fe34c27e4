/* Reading the records in a chunk, and checking them. */
#ifndef DIAGTRACE_INPUT_TRACE_CHUNKS_H
#define DIAGTRACE_INPUT_TRACE_CHUNKS_H

#include "input/trace/trace.h"

struct chunk_buffer {
	uint8_t *bytes;
	size_t capacity;
};

/* Gives false, and notes the damage, if the chunk's records cannot be trusted. */
bool trace_read_chunk(struct trace *trace, const struct chunk_place *place,
		      struct chunk_buffer *buffer, struct trace_chunk *header,
		      struct byte_reader *records);

/* The same for a summary's double buffer. It gives the records of the current half. */
bool trace_read_double_buffer(struct trace *trace, const struct chunk_place *place,
			      struct chunk_buffer *buffer, struct trace_buffer_half *half,
			      struct byte_reader *records);

uint64_t trace_buffer_commits(const struct trace *trace, const struct trace_stream *stream);

/* Passes each record to `read`, which says whether it was valid. This is for the kinds of chunk in
 * which every record has a length. */
void trace_read_records(struct trace *trace, const struct chunk_list *list,
			bool (*read)(struct trace *trace, uint8_t tag,
				     struct byte_reader *payload));

#endif
