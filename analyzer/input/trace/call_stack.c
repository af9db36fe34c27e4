#include "input/trace/call_stack.h"

#include "common/base/allocate.h"
#include "input/log/intel/onednn_traced.h"
#include "input/log/nvidia/cudnn_traced.h"
#include "input/trace/definitions.h"
#include "input/trace/nan.h"
#include "input/trace/operands.h"

#include <stdlib.h>
#include <string.h>

bool site_define(struct site *site, const struct trace *trace, uint64_t function, uint64_t module,
		 uint64_t offset, uint64_t input_words, uint64_t output_words)
{
	if (input_words > TRACE_MAX_WORDS || output_words > TRACE_MAX_WORDS)
		return false;
	site->function = function == TRACE_POOLED_REGIONS
				 ? pooled_regions()
				 : trace_defined(trace, TRACE_DEFINE_FUNCTION, function);
	if (!site->function && !trace->damaged_at && !(trace->header.flags & TRACE_LOSSY))
		return false;
	if (!site->function)
		site->function = undefined_function(function, input_words, output_words);
	const struct routine *routine = site->routine = site->function->routine;
	site->object = trace_defined(trace, TRACE_DEFINE_MODULE, module);
	site->offset = offset;
	/* A traced function that ends in a tail call passes on the tracer's return address, so the
	 * callee's real site is unknown. */
	if (site->object && strcmp(site->object->soname, "libdiagtrace.so") == 0) {
		site->object = NULL;
		site->offset = 0;
	}
	site->can_be_query = !routine->has_references && routine->catalog &&
			     routine->catalog->query != CATALOG_NO_EXPRESSION;
	site->is_query = false;
	site->is_onednn_execution = onednn_is_execution(routine);
	site->is_cudnn_execution = cudnn_is_execution(routine);
	return routine->input_words == input_words && routine->output_words == output_words;
}

static uint64_t *copy_words(uint64_t *to, const uint64_t *from, unsigned count)
{
	return memcpy(to, from, count * sizeof *to);
}

void site_recall_inputs(struct site *site)
{
	struct frame *frame = site->borrower;
	if (frame && frame->call.inputs == site->inputs)
		frame->call.inputs =
			copy_words(frame->inputs, site->inputs, frame->routine->input_words);
	site->borrower = NULL;
}

/* Replaces the trace's ids for texts and handles with pointers. Gives the first handle. */
static const struct handle *resolve_references(const struct trace *trace,
					       const struct routine *routine, bool inputs,
					       uint64_t *words)
{
	const struct handle *handle = NULL;
	unsigned count = inputs ? routine->input_words : routine->output_words;
	FOR_EACH_FIELD(field, routine) {
		bool is_handle = field->type == FIELD_HANDLE;
		if ((field->role == FIELD_INPUT) != inputs ||
		    (!is_handle && field->type != FIELD_TEXT))
			continue;
		const void *item =
			trace_defined(trace, is_handle ? TRACE_DEFINE_HANDLE : TRACE_DEFINE_TEXT,
				      words[field->word]);
		if (words[field->word] && !item)
			words[count - 1] |= (uint64_t)1 << field->word;
		words[field->word] = (uintptr_t)item;
		if (is_handle && !handle)
			handle = item;
	}
	return handle;
}

void call_stack_start(struct call_stack *calls, struct trace *trace,
		      const struct thread_identity *thread)
{
	static const struct routine nameless;

	calls->trace = trace;
	calls->thread = thread;
	calls->top = &calls->floor;
	calls->floor.routine = &nameless;
	calls->floor.ready = NULL;
}

static struct frame *visible_frame(struct frame *frame)
{
	return frame->forwarder ? frame->forwarder : frame;
}

static bool is_solver_call(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	return !routine->is_region && !routine->is_linear_algebra && !routine->is_gpu &&
	       call_level(call) == call->solver_levels + 1;
}

struct frame *set_up_frame(struct call_stack *calls)
{
	struct frame *below = calls->top;
	if (!below->above) {
		below->above = allocate(sizeof(struct frame));
		below->above->below = below;
	}
	struct frame *frame = below->ready = below->above;
	struct call *call = &frame->call;
	struct call *caller = calls->depth ? &visible_frame(below)->call : NULL;
	frame->forwarder = NULL;
	frame->has_inner_outputs = false;
	frame->is_inside_query = caller && caller->is_query;
	frame->callers_source = caller ? caller->source : NULL;
	call->outer_site = !caller || call_level(caller) == 0 ? (struct code_address){0}
			   : call_level(caller) == 1 && !caller->function->routine->is_region
				   ? call_site(caller)
				   : caller->outer_site;
	call->caller = caller;
	call->is_on_worker =
		caller && (caller->is_on_worker || caller->function->routine->is_proxy);
	call->count = 1;
	call->captured = 0;
	call->is_replayed = false;
	call->totals = NULL;
	call->thread = calls->thread;
	call->handle = caller ? caller->handle : NULL;
	call->outer_handle = caller ? caller->outer_handle : NULL;
	call->stack = caller ? caller->stack : NULL;
	call->operand_file = NULL;
	call->vendor_command = call->left_out = NULL;
	call->nan = (struct nan_report){.state = NAN_NONE};
	call->launch_count = 0;
	call->sure_launches = call->untimed_launches = 0;
	call->lacks_device_time = call->is_estimated = call->has_counted_calls = false;
	call->depth = caller ? caller->depth + 1 : 0;
	call->region_depth =
		caller ? caller->region_depth + caller->function->routine->is_region : 0;
	call->solver_levels = caller ? caller->solver_levels + is_solver_call(caller) : 0;
	return frame;
}

void finish_unusual_push(struct call_stack *calls, struct frame *frame)
{
	const struct routine *routine = frame->routine;
	struct frame *below = frame->below;
	struct call *call = &frame->call;
	frame_mark_unusual(frame);
	if (routine->has_references) {
		site_recall_inputs(frame->site);
		const struct handle *handle =
			resolve_references(calls->trace, routine, true, frame->inputs);
		call->handle = handle ? handle : call->handle;
		call->outer_handle = call->outer_handle ? call->outer_handle : handle;
		call->is_query |= routine_is_queried(routine, frame->inputs);
		frame->recorded_function = call->function;
		if (frame->site->is_onednn_execution)
			onednn_name_execution(call, &calls->renamings);
		else if (frame->site->is_cudnn_execution)
			cudnn_name_execution(call, &calls->renamings);
	}
	if (calls->next_stack)
		call->stack = calls->next_stack;
	calls->next_stack = NULL;
	if (below->routine->name == routine->name &&
	    below->call.function->library != call->function->library)
		frame->forwarder = visible_frame(below);
}

const struct function *recorded_function(const struct call *call, const uint64_t **inputs)
{
	const struct frame *frame = (const struct frame *)call;
	bool is_renamed =
		call->function->routine->is_named_by_log || cudnn_is_execution(frame->routine);
	*inputs = is_renamed ? frame->inputs : call->inputs;
	return is_renamed ? frame->recorded_function : call->function;
}

static void mark_as_captured(struct call *call)
{
	call->captured = 1;
	call->count = 0;
}

void frame_add_note(struct frame *frame, struct trace *trace, uint8_t tag,
		    struct byte_reader *payload)
{
	frame_mark_unusual(frame);
	frame_mark_unusual(visible_frame(frame));
	if (tag == TRACE_COUNTED_INSIDE)
		visible_frame(frame)->call.has_counted_calls = true;
	else if (tag == TRACE_START_ESTIMATED)
		frame->call.is_estimated = true;
	else if (tag == TRACE_CAPTURED)
		mark_as_captured(&frame->call);
	else if (tag == TRACE_NAN)
		frame->call.nan = read_nan_report(payload);
	else if (tag == TRACE_OPERAND_FILE && !trace->is_copy)
		frame->call.operand_file = read_operand_file(trace, frame->call.function, payload);
}

void keep_outputs(struct frame *frame, const struct trace *trace, const uint64_t *outputs)
{
	if (!frame->has_inner_outputs) {
		copy_words(frame->outputs, outputs, frame->routine->output_words);
		const struct handle *made =
			resolve_references(trace, frame->routine, false, frame->outputs);
		/* The time of making a plan belongs with the plan. */
		if (made && !frame->call.handle && !frame->routine->is_gpu)
			frame->call.handle = frame->call.outer_handle = made;
	}
	frame->call.outputs = frame->outputs;
}

/* For most kinds of status, success means that it was 0. */
void frame_set_success(struct frame *frame, const struct trace *trace)
{
	const struct routine *routine = frame->routine;
	uint64_t outputs[TRACE_MAX_WORDS] = {0};
	bool was_zero = routine->status && routine->status_kind != STATUS_SUCCESS;
	if (routine->output_words > 0)
		outputs[routine->output_words - 1] =
			was_zero ? ~((uint64_t)1 << routine->status->word) : UINT64_MAX;
	keep_outputs(frame, trace, outputs);
}

static bool has_unknowns(const uint64_t *words, unsigned count)
{
	return count > 0 && words[count - 1] != 0;
}

static bool have_same_words(const struct routine *a, const struct routine *b)
{
	return a->fields == b->fields && a->input_words == b->input_words &&
	       a->output_words == b->output_words;
}

/* Merges a forwarded call into its forwarder, which takes on the library that did the work. It also
 * takes the inner call's values if its own were partly unreadable, or if the inner library has
 * wider integers. */
void merge_into_forwarder(struct frame *frame)
{
	const struct call *inner = &frame->call;
	const struct routine *routine = inner->function->routine;
	struct frame *below = frame->below;
	if (routine->is_named_by_log || !have_same_words(below->call.function->routine, routine))
		return;
	bool knows_more = inner->function->integer_bits > below->call.function->integer_bits ||
			  has_unknowns(below->call.inputs, routine->input_words);
	frame_mark_unusual(below);
	below->call.function = inner->function;
	if (cudnn_is_execution(frame->routine)) {
		below->recorded_function = frame->recorded_function;
		return;
	}
	if (knows_more)
		below->call.inputs = copy_words(below->inputs, inner->inputs, routine->input_words);
	below->has_inner_outputs = knows_more && inner->outputs;
	if (below->has_inner_outputs)
		copy_words(below->outputs, inner->outputs, routine->output_words);
}

uint64_t call_stack_hash(const struct call_stack *calls)
{
	uint64_t hash = 0;
	for (const struct frame *frame = calls->top; frame != &calls->floor; frame = frame->below) {
		const struct call *call = &frame->call;
		hash = hash_word(hash_word(hash, (uintptr_t)call->function), frame->start_ticks);
		hash = hash_word(hash_word(hash, (uintptr_t)call->source), call->site_offset);
		hash = hash_bytes(hash, call->inputs,
				  frame->routine->input_words * sizeof *call->inputs);
	}
	return hash;
}

void call_stack_give_open_calls(struct call_stack *calls, call_sink *sink, void *context)
{
	while (calls->depth > 0) {
		struct frame *frame = call_stack_pop(calls, ENDED_UNKNOWN, 0);
		frame->call.count = 0;
		if (frame_is_visible(frame) && frame->call.nested_ns > 0)
			sink(context, &frame->call);
	}
}

void call_stack_free(struct call_stack *calls)
{
	for (struct frame *frame = calls->floor.above, *above; frame; frame = above) {
		above = frame->above;
		free(frame->launches);
		free(frame);
	}
	hash_table_free(&calls->renamings, free);
}
