#include "input/trace/beginning.h"

#include "input/trace/chunks.h"
#include "input/trace/decoder.h"

#include <stdlib.h>

/* Gives how many of the chunks start no later than `ns`, and at least one. */
static size_t count_chunks_until(struct trace *trace, const struct chunk_list *calls, uint64_t ns)
{
	struct chunk_buffer buffer = {0};
	size_t low = 1;
	for (size_t high = calls->chunk_count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct trace_chunk header;
		struct byte_reader records;
		if (trace_read_chunk(trace, &calls->chunks[middle], &buffer, &header, &records) &&
		    trace_ns(trace, header.base_ticks) > ns)
			high = middle;
		else
			low = middle + 1;
	}
	free(buffer.bytes);
	return low;
}

/* Other kinds of chunk hold totals, which depend on all of the thread's calls. */
static bool has_only_calls(const struct trace *trace, const struct chunk_list *calls)
{
	const struct chunk_place *last = &calls->chunks[calls->chunk_count - 1];
	return last + 1 == trace->chunks + trace->chunk_count || last[1].stream != last->stream;
}

void trace_read_beginning(const struct trace *trace, uint64_t ns, call_sink *sink, void *context)
{
	struct trace copy = *trace;
	copy.is_copy = true;
	for (size_t i = 0; i < trace->thread_count; i++) {
		const struct trace_stream *whole = &trace->threads[i];
		struct trace_stream stream = *whole;
		bool can_stop = !trace->damaged_at && trace->process.missed_calls == 0 &&
				whole->calls.chunk_count > 1 &&
				has_only_calls(trace, &whole->calls);
		if (can_stop)
			stream.calls.chunk_count = count_chunks_until(&copy, &whole->calls, ns);
		decode_stream(&copy, can_stop ? &stream : whole, SUM_NOTHING, sink, context);
	}
}
