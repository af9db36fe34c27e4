#include "writer/chunk.h"

#include "common/base/count.h"
#include "common/format/trace_encoding.h"
#include "runtime/mapping.h"

#include <sys/param.h>

bool chunk_open(struct chunk *chunk, struct trace_chunk header, uint32_t least_size)
{
	struct file_space space = trace_space_take(least_size, header.size);
	if (!space.base)
		return false;
	struct trace_chunk *stored = (struct trace_chunk *)space.base;
	header.size = space.size;
	header.header_size = sizeof header;
	header.header_checksum = trace_chunk_header_checksum(&header);
	*stored = header;
	__atomic_store_n(&stored->magic, TRACE_CHUNK_MAGIC, __ATOMIC_RELEASE);
	*chunk = (struct chunk){space.base + sizeof header,
				space.base,
				space.offset,
				space.size,
				0,
				space.buffered};
	/* Records in the file without their header would look like damage. */
	if (chunk->buffered)
		chunk_write_part(chunk, 0, 0);
	return true;
}

/* At exit another thread may still be adding records, so read its cursor just once. */
static uint32_t used_bytes(const struct chunk *chunk)
{
	return (uint32_t)(__atomic_load_n(&chunk->cursor, __ATOMIC_ACQUIRE) - chunk->base);
}

/* A kill can cut a write short. So write the new records without their first tag, then that tag,
 * and last the header with its checksum. */
static bool write_part(const struct chunk *chunk, size_t start, size_t end, size_t held_back)
{
	size_t rest = start + held_back;
	const struct byte_range ranges[] = {
		{rest, end}, {start, rest}, {0, sizeof(struct trace_chunk)}};
	return trace_file_write(chunk->base, chunk->offset, ranges, COUNT(ranges));
}

bool chunk_write_part(const struct chunk *chunk, size_t start, size_t end)
{
	return write_part(chunk, start, end, 0);
}

bool chunk_write_records(const struct chunk *chunk, size_t start, size_t end)
{
	start = MAX(start, sizeof(struct trace_chunk));
	return write_part(chunk, start, end, start < end);
}

static void write_buffer(struct chunk *chunk, uint32_t used)
{
	if (chunk_write_records(chunk, chunk->written, used))
		chunk->written = used;
}

void chunk_flush(struct chunk *chunk)
{
	if (chunk->buffered && used_bytes(chunk) > chunk->written)
		write_buffer(chunk, used_bytes(chunk));
}

void chunk_seal(struct chunk *chunk)
{
	if (!chunk->base)
		return;
	struct trace_chunk *header = (struct trace_chunk *)chunk->base;
	uint32_t used = used_bytes(chunk);
	__atomic_store_n(&header->seal,
			 trace_seal(chunk->base + sizeof *header, used - (uint32_t)sizeof *header),
			 __ATOMIC_RELEASE);
	if (chunk->buffered)
		write_buffer(chunk, used);
}

void chunk_release(struct chunk *chunk)
{
	if (chunk->base)
		mapping_close(chunk->base, chunk->size);
	*chunk = (struct chunk){0};
}

void chunk_close(struct chunk *chunk)
{
	chunk_seal(chunk);
	chunk_release(chunk);
}
