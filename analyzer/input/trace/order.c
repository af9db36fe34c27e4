#include "input/trace/order.h"

#include "common/base/allocate.h"
#include "input/trace/decoder.h"

#include <stdlib.h>

/* A call can be delivered only once it has ended, so it waits in its thread's queue, with its
 * callees behind it. Calls with too many callees to fit are collected by a first pass, and so need
 * not wait. */
#define QUEUE_SIZE 256

struct kept_call {
	struct call call;
	uint64_t ordinal; /* of entry, on its thread */
	uint64_t words[]; /* its inputs, outputs and launches */
};

struct queue {
	struct trace *trace;
	const struct trace_stream *stream;
	uint64_t next_start_ns; /* a lower bound, until the thread is opened */
	struct decoder *decoder;
	struct kept_call **waiting; /* NULL for one that has not ended */
	uint64_t entered;
	uint64_t delivered;
	uint64_t *open_ordinals; /* by depth */
	struct kept_call **long_calls;
	size_t long_call_count;
	size_t next_long_call;
};

static struct kept_call *keep(const struct call *call, uint64_t ordinal)
{
	const struct routine *routine = call->function->routine;
	size_t inputs_size = routine->input_words * sizeof *call->inputs;
	size_t outputs_size = routine->output_words * sizeof *call->outputs;
	size_t launches_size = call->launch_count * sizeof *call->launches;
	struct kept_call *kept =
		checked(malloc(sizeof *kept + inputs_size + outputs_size + launches_size));
	uint64_t *outputs = kept->words + routine->input_words;
	kept->call = *call;
	kept->call.caller = NULL;
	kept->call.inputs = memcpy(kept->words, call->inputs, inputs_size);
	if (call->outputs)
		kept->call.outputs = memcpy(outputs, call->outputs, outputs_size);
	if (launches_size > 0)
		kept->call.launches =
			memcpy(outputs + routine->output_words, call->launches, launches_size);
	kept->ordinal = ordinal;
	return kept;
}

static int by_ordinal(const void *left, const void *right)
{
	const struct kept_call *a = *(struct kept_call *const *)left;
	const struct kept_call *b = *(struct kept_call *const *)right;
	return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static void find_long_calls(struct queue *queue)
{
	struct decoder *decoder = decoder_open(queue->trace, queue->stream);
	uint64_t entered = 0;
	struct call *call;
	for (enum call_event event; (event = decoder_next(decoder, &call)) != NO_MORE_CALLS;) {
		uint64_t *ordinal = &queue->open_ordinals[call->depth];
		if (event == CALL_ENTERED)
			*ordinal = entered++;
		else if (entered - *ordinal >= QUEUE_SIZE)
			APPEND(queue->long_calls, queue->long_call_count, keep(call, *ordinal));
	}
	decoder_close(decoder);
	if (queue->long_call_count > 1)
		qsort(queue->long_calls, queue->long_call_count, sizeof(struct kept_call *),
		      by_ordinal);
}

static void open_queue(struct queue *queue)
{
	queue->open_ordinals = allocate(TRACE_MAX_DEPTH * sizeof *queue->open_ordinals);
	queue->waiting = allocate(QUEUE_SIZE * sizeof(struct kept_call *));
	find_long_calls(queue);
	queue->decoder = decoder_open(queue->trace, queue->stream);
}

static void close_queue(struct queue *queue)
{
	decoder_close(queue->decoder);
	for (size_t i = 0; i < QUEUE_SIZE; i++)
		free(queue->waiting[i]);
	for (size_t i = queue->next_long_call; i < queue->long_call_count; i++)
		free(queue->long_calls[i]);
	free(queue->waiting);
	free(queue->open_ordinals);
	free(queue->long_calls);
}

static void take_event(struct queue *queue, enum call_event event, const struct call *call)
{
	uint64_t *ordinal = &queue->open_ordinals[call->depth];
	if (event == CALL_ENTERED)
		*ordinal = queue->entered++;
	struct kept_call **place = &queue->waiting[*ordinal % QUEUE_SIZE];
	if (event == CALL_ENDED && *ordinal >= queue->delivered && !*place)
		*place = keep(call, *ordinal);
	else if (event == CALL_ENTERED && queue->next_long_call < queue->long_call_count &&
		 queue->long_calls[queue->next_long_call]->ordinal == *ordinal)
		*place = queue->long_calls[queue->next_long_call++];
}

/* The queue can fill only if the trace has grown since the first reading; it then ends there. */
static struct call *front_call(struct queue *queue)
{
	struct kept_call **front = &queue->waiting[queue->delivered % QUEUE_SIZE];
	while (!*front) {
		struct call *call;
		enum call_event event = decoder_next(queue->decoder, &call);
		if (event == NO_MORE_CALLS || queue->entered - queue->delivered == QUEUE_SIZE)
			return NULL;
		take_event(queue, event, call);
	}
	return &(*front)->call;
}

static void deliver_front(struct queue *queue, call_sink *sink, void *context)
{
	struct kept_call **front = &queue->waiting[queue->delivered++ % QUEUE_SIZE];
	sink(context, &(*front)->call);
	free(*front);
	*front = NULL;
}

static void sift_down(struct queue *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count &&
			 heap[child + 1].next_start_ns < heap[child].next_start_ns;
		if (heap[at].next_start_ns <= heap[child].next_start_ns)
			return;
		struct queue parent = heap[at];
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void traces_read_in_order(struct trace *const *traces, size_t count, call_sink *sink, void *context)
{
	struct queue *heap = NULL;
	size_t size = 0;
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < traces[i]->thread_count; j++) {
			const struct trace_stream *stream = &traces[i]->threads[j];
			APPEND(heap, size,
			       ((struct queue){traces[i], stream,
					       .next_start_ns =
						       trace_ns(traces[i], stream->start_ticks)}));
		}
	}
	for (size_t i = size / 2; i-- > 0;)
		sift_down(heap, size, i);

	while (size > 0) {
		if (heap->decoder)
			deliver_front(heap, sink, context);
		else
			open_queue(heap);
		const struct call *next = front_call(heap);
		if (next) {
			heap->next_start_ns = next->start_ns;
		} else {
			close_queue(heap);
			*heap = heap[--size];
		}
		sift_down(heap, size, 0);
	}
	free(heap);
}
