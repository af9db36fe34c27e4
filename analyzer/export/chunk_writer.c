#include "export/chunk_writer.h"

#include "common/base/allocate.h"
#include "common/format/trace_encoding.h"

#include <stdlib.h>

#define USUAL_CHUNK_SIZE (64U << 10)

static size_t padding_after(size_t length)
{
	return -length % TRACE_BLOCK_SIZE;
}

void write_blocks(FILE *out, const void *bytes, size_t length, size_t already_written)
{
	static const char zeros[TRACE_BLOCK_SIZE];

	fwrite(bytes, 1, length, out);
	fwrite(zeros, 1, padding_after(already_written + length), out);
}

static void write_chunk(struct chunk_writer *writer)
{
	struct trace_chunk *header = &writer->header;
	size_t used = sizeof *header + writer->length;
	if (writer->length == 0)
		return;
	header->magic = TRACE_CHUNK_MAGIC;
	header->header_size = sizeof *header;
	header->size = (uint32_t)(used + padding_after(used));
	header->header_checksum = trace_chunk_header_checksum(header);
	header->seal = trace_seal(writer->records, (uint32_t)writer->length);
	fwrite(header, sizeof *header, 1, writer->out);
	write_blocks(writer->out, writer->records, writer->length, sizeof *header);
	header->sequence++;
	writer->length = 0;
}

/* The buffer cannot overflow. A large record is always a copy of one that was read from a chunk, so
 * it fits in a chunk. */
void chunk_writer_add(struct chunk_writer *writer, uint8_t tag, const uint8_t *payload,
		      size_t length)
{
	if (!writer->records)
		writer->records = checked(malloc(TRACE_MAX_CHUNK_SIZE));
	if (sizeof writer->header + writer->length + 1 + VARINT_MAX_SIZE + length >
	    USUAL_CHUNK_SIZE)
		write_chunk(writer);
	uint8_t *out = writer->records + writer->length;
	*out++ = tag;
	out = mempcpy(varint_put(out, length), payload, length);
	writer->length = (size_t)(out - writer->records);
}

void chunk_writer_finish(struct chunk_writer *writer)
{
	write_chunk(writer);
	free(writer->records);
	writer->records = NULL;
}
