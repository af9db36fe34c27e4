/* Writing the chunks of a trace. It handles only records of the form tag, length and payload. */
#ifndef DIAGTRACE_EXPORT_CHUNK_WRITER_H
#define DIAGTRACE_EXPORT_CHUNK_WRITER_H

#include "common/format/trace_format.h"

#include <stdio.h>

struct chunk_writer {
	FILE *out;
	struct trace_chunk header; /* the caller sets the kind, the stream and the tid */
	uint8_t *records;
	size_t length;
};

void chunk_writer_add(struct chunk_writer *writer, uint8_t tag, const uint8_t *payload,
		      size_t length);

/* Writes the last chunk, if there is one. */
void chunk_writer_finish(struct chunk_writer *writer);

/* Writes bytes, and then zeros up to the next block. */
void write_blocks(FILE *out, const void *bytes, size_t length, size_t already_written);

#endif
