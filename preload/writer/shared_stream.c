#include "writer/shared_stream.h"

#include "common/format/trace_encoding.h"

#define FIRST_CHUNK_SIZE (4U << 10)
#define CHUNK_QUADRUPLINGS 2

static uint32_t cuts;

void shared_streams_cut(void)
{
	cuts++;
}

static bool make_room(struct shared_stream *stream, size_t needed)
{
	struct chunk *chunk = &stream->chunk;
	bool is_cut = stream->cuts != cuts && stream->kind != TRACE_CHUNK_DEFINITIONS;
	if (chunk->base && !is_cut && chunk->cursor + needed <= chunk->base + chunk->size)
		return true;
	chunk_seal(chunk);
	uint32_t sequence = stream->sequence;
	struct trace_chunk header = {
		.kind = stream->kind,
		.size = FIRST_CHUNK_SIZE
			<< 2 * (sequence < CHUNK_QUADRUPLINGS ? sequence : CHUNK_QUADRUPLINGS),
		.sequence = sequence,
	};
	struct chunk next;
	if (!chunk_is_stored(chunk) || !chunk_open(&next, header, sizeof header + needed))
		return false;
	chunk_release(chunk);
	*chunk = next;
	stream->sequence++;
	stream->cuts = cuts;
	return true;
}

/* The tag is stored last. Until then a reader sees a zero there, which ends the chunk. */
bool shared_stream_append(struct shared_stream *stream, uint8_t tag, const uint8_t *payload,
			  size_t length)
{
	if (stream->generation != trace_file_generation())
		*stream = (struct shared_stream){.kind = stream->kind,
						 .generation = trace_file_generation()};
	if (!make_room(stream, 1 + VARINT_MAX_SIZE + length))
		return false;
	uint8_t *record = stream->chunk.cursor;
	stream->chunk.cursor = mempcpy(varint_put(record + 1, length), payload, length);
	__atomic_store_n(record, tag, __ATOMIC_RELEASE);
	return true;
}

void shared_stream_release(struct shared_stream *stream)
{
	if (stream->generation == trace_file_generation())
		chunk_close(&stream->chunk);
	*stream = (struct shared_stream){.kind = stream->kind};
}
