/* The calls that are open on a thread, as its records or its totals are read. A wrapper library may
 * forward a call to another library under the same name. The two are then merged into one call, the
 * outer one, which is called the forwarder. */
#ifndef DIAGTRACE_INPUT_TRACE_CALL_STACK_H
#define DIAGTRACE_INPUT_TRACE_CALL_STACK_H

#include "input/trace/trace.h"

struct site {
	const struct function *function;
	const struct routine *routine;
	const struct object_file *object;
	uint64_t offset;
	const struct source_line *source;
	struct frame *borrower; /* the open call that points at `inputs`, or NULL */
	bool can_be_query;
	bool is_onednn_execution;
	bool is_cudnn_execution;
	bool is_query; /* with the current inputs */
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

/* Successive callees of one call share most of their members. So a frame is set up once for each
 * caller, and again only after frame_mark_unusual. */
struct frame {
	struct call call;
	struct frame *below;
	struct frame *ready;	 /* `above`, if it is set up for a callee; or NULL */
	struct frame *forwarder; /* the call that this one is merged into, or NULL */
	struct site *site;
	const struct routine *routine;
	const struct function *recorded_function; /* if the call has been named as in a log */
	const struct source_line *callers_source;
	uint64_t start_ticks;
	bool is_inside_query;
	bool has_inner_outputs;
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
	struct hash_table renamings;
	struct frame floor; /* under the outermost call */
};

/* Sets all but the inputs and outputs, from the five numbers of a site record. Gives false if the
 * numbers are invalid. */
bool site_define(struct site *site, const struct trace *trace, uint64_t function, uint64_t module,
		 uint64_t offset, uint64_t input_words, uint64_t output_words);

/* An open call points at its site's inputs, to save a copy. Call this before the inputs change: it
 * gives that call its own copy. */
void site_recall_inputs(struct site *site);

static inline void site_inputs_changed(struct site *site)
{
	if (site->can_be_query)
		site->is_query = routine_is_queried(site->routine, site->inputs);
}

void call_stack_start(struct call_stack *calls, struct trace *trace,
		      const struct thread_identity *thread);
void call_stack_free(struct call_stack *calls);

/* Of what the callees of the open calls take from them. */
uint64_t call_stack_hash(const struct call_stack *calls);

/* Empties the stack, and gives each call that has nested time, with no count or time of its own. */
void call_stack_give_open_calls(struct call_stack *calls, call_sink *sink, void *context);

static inline bool frame_is_visible(const struct frame *frame)
{
	return !frame->forwarder && !frame->routine->is_proxy;
}

/* The function and the inputs that the trace holds for a call that is being read. They differ from
 * the call's own if it has been named after its oneDNN primitive or cuDNN graph. */
const struct function *recorded_function(const struct call *call, const uint64_t **inputs);

/* For totals of successful calls, which keep no outputs but the status. */
void frame_set_success(struct frame *frame, const struct trace *trace);

/* Attaches an extension record to the call, and ignores tags that it does not know. */
void frame_add_note(struct frame *frame, struct trace *trace, uint8_t tag,
		    struct byte_reader *payload);

/* Call this after changing any member of a call that call_stack_push does not set, so that the
 * frame is set up again before it is reused. */
static inline void frame_mark_unusual(struct frame *frame)
{
	frame->below->ready = NULL;
}

/* The slow paths of the three inline functions below. */
struct frame *set_up_frame(struct call_stack *calls);
void finish_unusual_push(struct call_stack *calls, struct frame *frame);
void keep_outputs(struct frame *frame, const struct trace *trace, const uint64_t *outputs);
void merge_into_forwarder(struct frame *frame);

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
	call->source = site->source ? site->source : frame->callers_source;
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
	if (frame->has_inner_outputs || frame->routine->has_references)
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
		merge_into_forwarder(frame);
	else if (call->caller)
		call->caller->nested_ns += elapsed_ns;
	if (call->device_ns && call->caller)
		call->caller->device_ns += call->device_ns;
	return frame;
}

#endif
