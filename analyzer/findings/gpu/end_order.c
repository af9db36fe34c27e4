#include "findings/gpu/end_order.h"

#include "common/base/allocate.h"
#include "input/trace/decoder.h"

#include <stdlib.h>

struct cursor {
	size_t thread;
	uint64_t end_ns;	 /* a lower bound, until the thread is opened */
	struct decoder *decoder; /* or NULL */
	struct call *call;
};

static void sift_down(struct cursor *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1].end_ns < heap[child].end_ns;
		if (heap[at].end_ns <= heap[child].end_ns)
			return;
		struct cursor parent = heap[at];
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static bool advance(struct cursor *cursor)
{
	enum call_event event;
	do
		event = decoder_next(cursor->decoder, &cursor->call);
	while (event == CALL_ENTERED);
	if (event == NO_MORE_CALLS)
		return false;
	cursor->end_ns = cursor->call->start_ns + cursor->call->elapsed_ns;
	return true;
}

void trace_read_in_order_of_ends(struct trace *trace,
				 void (*sink)(void *context, size_t thread,
					      const struct call *call),
				 void *context)
{
	/* Decoding adds to these, and the first reading has counted them. */
	uint64_t sure_launches = trace->process.sure_launches;
	uint64_t untimed_launches = trace->process.untimed_launches;

	size_t count = trace->thread_count;
	struct cursor *heap = allocate((count + 1) * sizeof *heap);
	for (size_t i = 0; i < count; i++)
		heap[i] = (struct cursor){.thread = i,
					  .end_ns = trace_ns(trace, trace->threads[i].start_ticks)};
	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);
	while (count > 0) {
		if (heap->decoder)
			sink(context, heap->thread, heap->call);
		else
			heap->decoder = decoder_open(trace, &trace->threads[heap->thread]);
		if (!advance(heap)) {
			decoder_close(heap->decoder);
			*heap = heap[--count];
		}
		sift_down(heap, count, 0);
	}
	free(heap);
	trace->process.sure_launches = sure_launches;
	trace->process.untimed_launches = untimed_launches;
}
