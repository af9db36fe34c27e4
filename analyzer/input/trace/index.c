#include "input/trace/index.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_sound(const struct trace_chunk *chunk)
{
	return chunk->magic == TRACE_CHUNK_MAGIC &&
	       chunk->header_checksum == trace_chunk_header_checksum(chunk) && chunk->size > 0 &&
	       chunk->size <= TRACE_MAX_CHUNK_SIZE && chunk->size % TRACE_BLOCK_SIZE == 0 &&
	       chunk->header_size >= sizeof *chunk && chunk->header_size <= chunk->size;
}

/* A process that dies while it allocates a chunk leaves one with no magic number, which is not
 * damage. In a mapped trace that gap can only be at the end; in a buffered one it can be
 * anywhere. */
static void find_chunks(struct trace *trace, int descriptor)
{
	bool gaps_expected = (trace->header.flags & TRACE_BUFFERED) &&
			     (!trace->header.exit_ticks || trace->header.stop);
	uint64_t gap = 0;
	struct trace_chunk chunk;
	for (uint64_t offset = trace->start + trace->header.header_size;
	     offset < trace->size &&
	     pread(descriptor, &chunk, sizeof chunk, (off_t)offset) == sizeof chunk;) {
		if (!is_sound(&chunk)) {
			if (chunk.magic != 0)
				trace_note_damage(trace, gap ? gap : offset);
			gap = gap ? gap : offset;
			offset += TRACE_BLOCK_SIZE;
			continue;
		}
		if (gap && !gaps_expected)
			trace_note_damage(trace, gap);
		gap = 0;
		bool of_thread = chunk.kind == TRACE_CHUNK_CALLS ||
				 chunk.kind == TRACE_CHUNK_TOTALS ||
				 chunk.kind == TRACE_CHUNK_COUNTERS ||
				 chunk.kind == TRACE_CHUNK_DOUBLE_BUFFER;
		if (of_thread ? chunk.stream != 0
			      : chunk.kind == TRACE_CHUNK_DEFINITIONS ||
					chunk.kind == TRACE_CHUNK_DEVICE_WORK)
			APPEND(trace->chunks, trace->chunk_count,
			       ((struct chunk_place){offset, of_thread ? chunk.stream : 0,
						     chunk.sequence, chunk.size, chunk.kind}));
		offset += chunk.size;
	}
	if (gap && gap - trace->start < trace->header.reserved_size && trace->header.exit_ticks &&
	    !trace->header.stop)
		trace_note_damage(trace, gap);
}

static int by_stream(const void *left, const void *right)
{
	const struct chunk_place *a = left;
	const struct chunk_place *b = right;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void find_double_buffer(struct trace_stream *stream, struct chunk_list buffers,
			       int descriptor)
{
	uint64_t most = 0;
	for (const struct chunk_place *place = buffers.chunks;
	     place < buffers.chunks + buffers.chunk_count; place++) {
		struct trace_double_buffer double_buffer;
		struct trace_buffer_half half;
		if (pread(descriptor, &double_buffer, sizeof double_buffer, (off_t)place->offset) !=
			    sizeof double_buffer ||
		    double_buffer.commits <= most ||
		    pread(descriptor, &half, sizeof half,
			  (off_t)(place->offset +
				  trace_buffer_half_offset(place->size, double_buffer.commits))) !=
			    sizeof half)
			continue;
		most = double_buffer.commits;
		stream->double_buffer = place;
		stream->is_shared = half.is_shared;
		stream->double_buffer_thread.tid = half.tid;
		stream->thread.tid = half.is_shared ? 0 : half.tid;
		if (stream->calls.chunk_count == 0)
			stream->start_ticks = half.base_ticks;
	}
}

static void add_to_stream(struct trace *trace, struct chunk_list list, int descriptor)
{
	const struct chunk_place *place = list.chunks;
	if (place == trace->chunks || place[-1].stream != place->stream) {
		struct trace_chunk chunk = {0};
		if (pread(descriptor, &chunk, sizeof chunk, (off_t)place->offset) != sizeof chunk)
			trace_note_damage(trace, place->offset);
		struct thread_identity thread = {&trace->process, trace->header.pid, chunk.tid};
		APPEND(trace->threads, trace->thread_count,
		       ((struct trace_stream){thread, .start_ticks = chunk.base_ticks,
					      .double_buffer_thread = thread}));
	}
	struct trace_stream *stream = &trace->threads[trace->thread_count - 1];
	if (place->kind == TRACE_CHUNK_CALLS)
		stream->calls = list;
	else if (place->kind == TRACE_CHUNK_TOTALS)
		stream->totals = list;
	else if (place->kind == TRACE_CHUNK_COUNTERS)
		stream->counters = list;
	else
		find_double_buffer(stream, list, descriptor);
	/* Totals with no committed double buffer are damage, except in a buffered trace, whose
	 * chunks may reach the file in any order. */
	if (place->kind == TRACE_CHUNK_DOUBLE_BUFFER && !stream->double_buffer &&
	    stream->totals.chunk_count > 0 && !(trace->header.flags & TRACE_BUFFERED))
		trace_note_damage(trace, place->offset);
}

static void find_streams(struct trace *trace, int descriptor)
{
	if (trace->chunk_count > 1)
		qsort(trace->chunks, trace->chunk_count, sizeof *trace->chunks, by_stream);
	for (size_t first = 0, end = 0; first < trace->chunk_count; first = end) {
		const struct chunk_place *place = &trace->chunks[first];
		while (end < trace->chunk_count && trace->chunks[end].stream == place->stream &&
		       trace->chunks[end].kind == place->kind)
			end++;
		struct chunk_list list = {place, end - first};
		if (place->kind == TRACE_CHUNK_DEFINITIONS)
			trace->definitions = list;
		else if (place->kind == TRACE_CHUNK_DEVICE_WORK)
			trace->device_work = list;
		else
			add_to_stream(trace, list, descriptor);
	}
}

void trace_index_chunks(struct trace *trace, int descriptor)
{
	find_chunks(trace, descriptor);
	find_streams(trace, descriptor);
}
