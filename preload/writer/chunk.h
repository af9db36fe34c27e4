/* A part of the trace file that one writer fills with records. These functions need the critical
 * section. */
#ifndef DIAGTRACE_WRITER_CHUNK_H
#define DIAGTRACE_WRITER_CHUNK_H

#include "writer/trace_space.h"

/* All zeros is a chunk that is not open. */
struct chunk {
	uint8_t *cursor; /* just past the last whole record */
	uint8_t *base;
	uint64_t offset;
	uint32_t size;
	uint32_t written; /* bytes already in the file, if the chunk is a buffer */
	bool buffered;
};

/* The caller fills in what the chunk is for, and the size that it would like. */
bool chunk_open(struct chunk *chunk, struct trace_chunk header, uint32_t least_size);

/* Makes sure that the records so far are in the file. */
void chunk_flush(struct chunk *chunk);

/* The same, with a checksum over them. More records may follow. */
void chunk_seal(struct chunk *chunk);

/* Closing is sealing and then releasing the memory. */
void chunk_close(struct chunk *chunk);
void chunk_release(struct chunk *chunk);

/* Says whether the file has all the records. A buffered chunk cannot be written while the process
 * is short of descriptors. */
static inline bool chunk_is_stored(const struct chunk *chunk)
{
	return !chunk->buffered || chunk->base + chunk->written == chunk->cursor;
}

/* Writes a range of a buffered chunk whose records change in place, and then its header. */
bool chunk_write_part(const struct chunk *chunk, size_t start, size_t end);

/* The same for records that follow those in the file: a kill leaves all of them or none. */
bool chunk_write_records(const struct chunk *chunk, size_t start, size_t end);

#endif
