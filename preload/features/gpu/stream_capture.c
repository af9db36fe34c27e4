#include "features/gpu/stream_capture.h"

#include "common/catalog/cuda_abi.h"
#include "features/gpu/cuda_driver.h"
#include "features/gpu/cupti.h"
#include "features/gpu/cupti_flush.h"
#include "features/gpu/graph_changes.h"
#include "features/gpu/kept_calls.h"
#include "features/state/observer.h"
#include "record/call_stream.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/pause.h"

enum {
	GRAPH_SERIAL,
	ITEM_POSITION
};

unsigned gpu_observer_slot;

/* In a function with this suffix, stream 0 is the thread's own. Otherwise it is the legacy stream,
 * which cannot be captured. */
static bool find_capture(const struct rule_call *call, int64_t stream, struct capture *capture)
{
	if (stream == 0 && strstr(call->spec->symbol, "_ptsz"))
		stream = ABI_STREAM_PER_THREAD;
	return stream != 0 && cuda_find_capture(stream, capture);
}

/* A new capture's graph is empty, and may have the handle of one that we did not see destroyed. */
struct rule_value cuda_capture_began(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	if (!find_capture(call, operand, &capture))
		return UNKNOWN_VALUE;
	bool is_new = !named_argument(call, "hgraph").known;
	bool is_recapture = strstr(call->spec->symbol, "Recapture");
	critical_enter();
	struct graph *graph =
		is_new || is_recapture ? graph_renew(capture.graph) : graph_obtain(capture.graph);
	if (graph)
		graph->capture_ticks = clock_ticks();
	critical_leave();
	return UNKNOWN_VALUE;
}

/* A call that was already running when the capture began is not part of the graph. */
static struct frame *first_captured_frame(struct thread *self, const struct graph *graph)
{
	struct frame *frame = self->frames + self->depth;
	while (frame > self->frames && frame[-1].spec && frame[-1].spec->is_gpu &&
	       is_call(frame[-1].spec) && frame[-1].start >= graph->capture_ticks)
		frame--;
	return frame;
}

/* Gives each open call an item, unless an earlier launch of that call has. Gives the position of
 * the innermost plus 1, or 0 if there is none. */
static uint32_t add_open_calls(struct thread *self, struct graph *graph)
{
	uint32_t caller = 0;
	for (struct frame *frame = first_captured_frame(self, graph);
	     frame < self->frames + self->depth; frame++) {
		uint64_t *noted = frame->slots[gpu_observer_slot].numbers;
		if (noted[GRAPH_SERIAL] != graph->serial) {
			struct graph_item item = {.kind = ITEM_CALL,
						  .call = call_keep(frame),
						  .caller = caller ? graph->count + 1 - caller : 0};
			noted[GRAPH_SERIAL] = graph->serial;
			noted[ITEM_POSITION] =
				item.call && graph_append(graph, &item) ? graph->count : 0;
		}
		caller = (uint32_t)noted[ITEM_POSITION];
		if (caller == 0) {
			graph->gaps |= GAP_UNSEEN;
			break;
		}
	}
	return caller;
}

static bool is_last_node_of(const struct graph *graph, uintptr_t node)
{
	return node && graph->count > 0 && graph->items[graph->count - 1].node == node;
}

struct rule_value cuda_work_queued(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	if (!cuda_is_capturing() || !find_capture(call, operand, &capture))
		return UNKNOWN_VALUE;
	struct rule_value kernel = named_argument(call, "kernel");
	struct graph_item item = {
		.kind = named_argument(call, "f").known ? ITEM_KERNEL : ITEM_TRANSFER,
		.kernel = kernel.known ? (struct text *)kernel.number : NULL,
		.node = capture.last_node,
		.id = cupti_node_id(capture.last_node),
	};
	critical_enter();
	struct graph *graph = graph_obtain(capture.graph);
	if (graph) {
		/* A copy of no bytes may add no node. */
		if (is_last_node_of(graph, item.node))
			item.node = item.id = 0;
		uint32_t caller =
			this_thread && !is_paused() ? add_open_calls(this_thread, graph) : 0;
		item.caller = caller ? graph->count + 1 - caller : 0;
		item.is_filtered_out = !is_paused() && !call->saved->hook->selected;
		graph->gaps |= is_paused() ? GAP_PAUSED : 0;
		graph_append(graph, &item);
	}
	critical_leave();
	return UNKNOWN_VALUE;
}

void capture_clear_frame(struct thread *self, struct frame *frame)
{
	(void)self;
	frame->slots[gpu_observer_slot].numbers[GRAPH_SERIAL] = 0;
}

/* A call that fails has run, in that it has something to report. */
void capture_mark_call(struct thread *self, uint64_t now, bool has_returned)
{
	(void)now;
	const struct frame *frame = &self->frames[self->depth - 1];
	if (frame->slots[gpu_observer_slot].numbers[GRAPH_SERIAL] == 0 || !has_returned ||
	    !has_succeeded(frame->spec, frame->saved) || !records_make_room(self))
		return;
	self->chunk.cursor[1] = 0;
	records_commit_note(self, TRACE_CAPTURED, self->chunk.cursor + 2);
}
