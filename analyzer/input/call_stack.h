/* The calls that are open on a thread, as its records or its totals are read. A call that a library
 * only forwards to another library, under the same name, is folded into the outer call. */
#ifndef DIAGTRACE_CALL_STACK_H
#define DIAGTRACE_CALL_STACK_H

#include "common/allocate.h"
#include "input/trace_file.h"

struct site {
	const struct function *function;
	const struct object_file *object;
	uint64_t offset;
	bool is_query; /* with the inputs as they are now */
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct frame {
	struct call call;
	struct frame *forwarder; /* the visible call that this one is part of, if it is folded */
	const struct routine *routine;
	uint64_t start_ticks;
	uint32_t slot;
	bool has_served_outputs;
	uint32_t *launches;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct call_stack {
	struct trace *trace;
	const struct thread_identity *thread;
	const struct program_stack *next_stack;
	uint32_t depth;
	struct frame *frames[TRACE_MAX_DEPTH];
};

/* Sets all but the inputs and outputs, from the five numbers of a site record. Gives false if they
 * are not sound. */
bool site_define(struct site *site, const struct trace *trace, uint64_t function, uint64_t module,
		 uint64_t offset, uint64_t input_words, uint64_t output_words);

/* Numbers that mean something only in this trace become pointers. Gives the first handle. */
const struct handle *resolve_references(const struct trace *trace, const struct routine *routine,
					bool inputs, uint64_t *words);

/* Takes in a NaN or operand record, and passes over others. */
void frame_add_note(struct frame *frame, const struct trace *trace, uint8_t tag,
		    struct byte_reader *payload);

void hand_to_forwarder(const struct frame *frame, struct frame *below);
void call_stack_free(struct call_stack *calls);

static inline void site_inputs_changed(struct site *site)
{
	const struct routine *routine = site->function->routine;
	site->is_query = !routine->has_references && routine_is_queried(routine, site->inputs);
}

static inline void copy_words(uint64_t *to, const uint64_t *from, unsigned count)
{
	/* Whole blocks, which the arrays have room for, are quicker than a call to memcpy. */
	for (unsigned i = 0; i < count; i += 4)
		memcpy(to + i, from + i, 4 * sizeof *to);
}

static inline struct frame *call_stack_push(struct call_stack *calls, const struct site *site,
					    uint64_t start_ticks)
{
	const struct routine *routine = site->function->routine;
	struct frame *below = calls->depth ? calls->frames[calls->depth - 1] : NULL;
	struct frame *visible = below && below->forwarder ? below->forwarder : below;
	struct call *caller = visible ? &visible->call : NULL;
	if (!calls->frames[calls->depth])
		calls->frames[calls->depth] = allocate(sizeof(struct frame));
	struct frame *frame = calls->frames[calls->depth];
	calls->depth++;

	copy_words(frame->inputs, site->inputs, routine->input_words);
	const struct handle *handle = NULL;
	bool is_query = site->is_query;
	if (routine->has_references) {
		handle = resolve_references(calls->trace, routine, true, frame->inputs);
		is_query = routine_is_queried(routine, frame->inputs);
	}
	bool forwarded = below && below->routine->name == routine->name &&
			 below->call.function->library != site->function->library;
	frame->forwarder = forwarded ? visible : NULL;
	frame->routine = routine;
	frame->start_ticks = start_ticks;
	frame->has_served_outputs = false;

	struct call *call = &frame->call;
	call->function = site->function;
	call->caller = caller;
	call->count = 1;
	call->thread = calls->thread;
	call->handle = handle || !caller ? handle : caller->handle;
	call->outer_handle = caller && caller->outer_handle ? caller->outer_handle : handle;
	call->site_object = site->object;
	call->site_offset = site->offset;
	call->start_ns = trace_ns(calls->trace, start_ticks);
	call->nested_ns = 0;
	call->device_ns = 0;
	call->inputs = frame->inputs;
	call->outputs = NULL;
	call->operand_file = NULL;
	call->nan = (struct nan_report){.state = NAN_NONE};
	call->stack = caller && !calls->next_stack ? caller->stack : calls->next_stack;
	calls->next_stack = NULL;
	call->launch_count = 0;
	call->tally = NULL;
	call->depth = caller ? caller->depth + 1 : 0;
	call->region_depth =
		caller ? caller->region_depth + caller->function->routine->is_region : 0;
	call->is_query = is_query || (caller && caller->is_query);
	return frame;
}

static inline void frame_set_outputs(struct frame *frame, const struct trace *trace,
				     const uint64_t *outputs)
{
	if (!frame->has_served_outputs) {
		copy_words(frame->outputs, outputs, frame->routine->output_words);
		if (frame->routine->has_references)
			resolve_references(trace, frame->routine, false, frame->outputs);
	}
	frame->call.outputs = frame->outputs;
}

static inline struct frame *call_stack_pop(struct call_stack *calls, enum ending ending,
					   uint64_t elapsed_ns)
{
	struct frame *frame = calls->frames[--calls->depth];
	struct call *call = &frame->call;
	call->ending = ending;
	call->elapsed_ns = elapsed_ns;
	if (frame->forwarder)
		hand_to_forwarder(frame, calls->frames[calls->depth - 1]);
	else if (call->caller)
		call->caller->nested_ns += elapsed_ns;
	if (call->caller)
		call->caller->device_ns += call->device_ns;
	return frame;
}

#endif
