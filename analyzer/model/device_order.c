#include "model/device_order.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <sys/param.h>

/* A damaged record may hold any time. */
#define LATEST_NS (INT64_C(1) << 59)

struct dated_chunk {
	const struct chunk_place *place;
	int64_t first_ns;
};

struct device_reader {
	struct trace *trace;
	struct dated_chunk *chunks; /* earliest first */
	size_t chunks_read;
	struct device_interval *heap; /* the earliest on top */
	size_t count;
	size_t capacity;
};

static bool is_sane(const struct device_span *span)
{
	return span->start_ns >= -LATEST_NS && span->start_ns <= LATEST_NS &&
	       span->duration_ns <= (uint64_t)LATEST_NS;
}

static void date_chunk(void *context, const struct device_span *span)
{
	struct dated_chunk *chunk = context;
	if (is_sane(span))
		chunk->first_ns = MIN(chunk->first_ns, span->start_ns);
}

static int earlier_first(const void *left, const void *right)
{
	const struct dated_chunk *a = left;
	const struct dated_chunk *b = right;
	return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

struct device_reader *device_reader_open(struct trace *trace)
{
	size_t count = trace->device_work.chunk_count;
	struct device_reader *reader = allocate(sizeof *reader);
	reader->trace = trace;
	reader->chunks = allocate((count + 1) * sizeof *reader->chunks);
	for (size_t i = 0; i < count; i++) {
		struct dated_chunk *chunk = &reader->chunks[i];
		*chunk = (struct dated_chunk){&trace->device_work.chunks[i], INT64_MAX};
		trace_visit_device_spans(trace, &(struct chunk_list){chunk->place, 1}, date_chunk,
					 chunk);
	}
	qsort(reader->chunks, count, sizeof *reader->chunks, earlier_first);
	return reader;
}

static void push(void *context, const struct device_span *span)
{
	struct device_reader *reader = context;
	if (!is_sane(span))
		return;
	if (reader->count == reader->capacity)
		reader->heap = grow_array(reader->heap, reader->capacity++, sizeof *reader->heap);
	struct device_interval *heap = reader->heap;
	size_t at = reader->count++;
	for (; at > 0 && heap[(at - 1) / 2].start_ns > span->start_ns; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = (struct device_interval){
		.start_ns = span->start_ns,
		.end_ns = span->start_ns + (int64_t)span->duration_ns,
		.correlation = span->correlation,
		.device = (uint16_t)span->device,
		.kind = (uint8_t)span->kind,
		.pageable = span->pageable,
	};
}

static struct device_interval pop(struct device_reader *reader)
{
	struct device_interval *heap = reader->heap;
	struct device_interval first = heap[0];
	struct device_interval last = heap[--reader->count];
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < reader->count; at = child) {
		child += child + 1 < reader->count &&
			 heap[child + 1].start_ns < heap[child].start_ns;
		if (last.start_ns <= heap[child].start_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}

bool device_reader_next(struct device_reader *reader, struct device_interval *work)
{
	for (; reader->chunks_read < reader->trace->device_work.chunk_count;
	     reader->chunks_read++) {
		const struct dated_chunk *chunk = &reader->chunks[reader->chunks_read];
		if (reader->count > 0 && reader->heap[0].start_ns <= chunk->first_ns)
			break;
		trace_visit_device_spans(reader->trace, &(struct chunk_list){chunk->place, 1}, push,
					 reader);
	}
	if (reader->count == 0)
		return false;
	*work = pop(reader);
	return true;
}

void device_reader_close(struct device_reader *reader)
{
	free(reader->chunks);
	free(reader->heap);
	free(reader);
}
