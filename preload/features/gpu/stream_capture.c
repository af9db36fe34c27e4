#include "features/gpu/stream_capture.h"

#include "features/gpu/capture_state.h"
#include "features/gpu/cupti.h"
#include "features/gpu/graph_changes.h"
#include "features/gpu/kept_calls.h"
#include "features/state/named_arguments.h"
#include "features/state/observer.h"
#include "hook/scan.h"
#include "record/call_stream.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/pause.h"

enum {
	GRAPH_SERIAL,
	ITEM_POSITION
};

unsigned gpu_observer_slot;

/* If dlopen loaded the tracer, a capture may have begun before it. */
static bool is_captured(const struct rule_call *call, int64_t stream, struct capture *capture)
{
	return (cuda_is_capturing() || scan_late_path()) && capture_find(call, stream, capture);
}

/* A new capture's graph is empty, and may have the handle of one that we did not see destroyed. */
struct rule_value cuda_capture_began(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	capture_note_begun();
	if (!capture_find(call, operand, &capture))
		return UNKNOWN_VALUE;
	bool is_new = !strstr(call->spec->symbol, "ToGraph");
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

static void add_work(const struct rule_call *call, uintptr_t handle, struct graph_item item)
{
	critical_enter();
	struct graph *graph = graph_obtain(handle);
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
}

struct rule_value cuda_work_queued(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	if (!is_captured(call, operand, &capture))
		return UNKNOWN_VALUE;
	struct graph_item item = {
		.kind = find_argument(call, "kernel") ? ITEM_KERNEL : ITEM_TRANSFER,
		.kernel = (struct text *)integer_named(call, "kernel"),
		.node = capture.last_node,
		.id = is_hip_call(call) ? 0 : cupti_node_id(capture.last_node),
	};
	add_work(call, capture.graph, item);
	return UNKNOWN_VALUE;
}

struct rule_value cuda_untimed_work_queued(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	if (is_captured(call, operand, &capture))
		add_work(call, capture.graph, (struct graph_item){.kind = ITEM_UNTIMED});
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
