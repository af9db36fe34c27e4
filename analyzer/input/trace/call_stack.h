/* The calls that are open on a thread, as its records or its totals are read. A call that a library
 * only forwards to another library, under the same name, is folded into the outer call. */
#ifndef DIAGTRACE_INPUT_TRACE_CALL_STACK_H
#define DIAGTRACE_INPUT_TRACE_CALL_STACK_H

#include "input/trace/trace.h"

struct site {
	const struct function *function;
	const struct routine *routine;
	const struct object_file *object;
	uint64_t offset;
	struct frame *borrower; /* the open call whose inputs are these, and not a copy */
	bool can_be_query;
	bool is_query; /* with the inputs as they are now */
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

/* Most of a call is the same as the one before it under the same caller, so a frame is set up once
 * for each caller, and again only after a call that was out of the ordinary. */
struct frame {
	struct call call;
	struct frame *below;
	struct frame *ready;	 /* `above`, while that is set up for a callee of this call */
	struct frame *forwarder; /* the visible call that this one is part of, if it is folded */
	struct site *site;
	const struct routine *routine;
	uint64_t start_ticks;
	bool is_inside_query;
	bool has_served_outputs;
	struct frame *above;
	uint32_t *launches;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct call_stack {
	struct trace *trace;
	const struct thread_identity *thread;
	const struct program_stack *next_stack;
	uint32_t depth;
	struct frame *top;
	struct frame floor; /* under the outermost call */
};

/* Sets all but the inputs and outputs, from the five numbers of a site record. Gives false if they
 * are not sound. */
bool site_define(struct site *site, const struct trace *trace, uint64_t function, uint64_t module,
		 uint64_t offset, uint64_t input_words, uint64_t output_words);

/* Gives the borrower, if any, a copy of its own. It comes before any change to a site's inputs. */
void site_recall_inputs(struct site *site);

static inline void site_inputs_changed(struct site *site)
{
	if (site->can_be_query)
		site->is_query = routine_is_queried(site->routine, site->inputs);
}

void call_stack_start(struct call_stack *calls, struct trace *trace,
		      const struct thread_identity *thread);
void call_stack_free(struct call_stack *calls);

/* Takes in a NaN or operand record, and passes over others. */
void frame_add_note(struct frame *frame, struct trace *trace, uint8_t tag,
		    struct byte_reader *payload);

/* Whoever changes more of a call than a push sets must say so. */
static inline void frame_mark_unusual(struct frame *frame)
{
	frame->below->ready = NULL;
}

/* The rare parts of the three inline functions below. */
struct frame *set_up_frame(struct call_stack *calls);
void finish_unusual_push(struct call_stack *calls, struct frame *frame);
void keep_outputs(struct frame *frame, const struct trace *trace, const uint64_t *outputs);
void hand_to_forwarder(struct frame *frame);

static inline struct frame *call_stack_push(struct call_stack *calls, struct site *site,
					    uint64_t start_ticks)
{
	const struct routine *routine = site->routine;
	struct frame *below = calls->top;
	struct frame *frame = below->ready ? below->ready : set_up_frame(calls);
	calls->top = frame;
	calls->depth++;
	if (site->borrower)
		site_recall_inputs(site);
	site->borrower = frame;
	frame->ready = NULL;
	frame->site = site;
	frame->routine = routine;
	frame->start_ticks = start_ticks;

	struct call *call = &frame->call;
	call->function = site->function;
	call->site_object = site->object;
	call->site_offset = site->offset;
	call->start_ns = trace_ns(calls->trace, start_ticks);
	call->nested_ns = 0;
	call->device_ns = 0;
	call->inputs = site->inputs;
	call->outputs = NULL;
	call->consumer_data = NULL;
	call->is_query = site->is_query | frame->is_inside_query;
	if (routine->has_references || calls->next_stack || below->routine->name == routine->name)
		finish_unusual_push(calls, frame);
	return frame;
}

/* `outputs` must last as long as the call is in use. */
static inline void frame_set_outputs(struct frame *frame, const struct trace *trace,
				     const uint64_t *outputs)
{
	if (frame->has_served_outputs || frame->routine->has_references)
		keep_outputs(frame, trace, outputs);
	else
		frame->call.outputs = outputs;
}

static inline struct frame *call_stack_pop(struct call_stack *calls, enum ending ending,
					   uint64_t elapsed_ns)
{
	struct frame *frame = calls->top;
	struct call *call = &frame->call;
	calls->top = frame->below;
	calls->depth--;
	frame->site->borrower = NULL;
	call->ending = ending;
	call->elapsed_ns = elapsed_ns;
	if (frame->forwarder)
		hand_to_forwarder(frame);
	else if (call->caller)
		call->caller->nested_ns += elapsed_ns;
	if (call->device_ns && call->caller)
		call->caller->device_ns += call->device_ns;
	return frame;
}

#endif
