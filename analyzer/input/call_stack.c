#include "input/call_stack.h"

#include "input/trace_definitions.h"
#include "input/trace_nan.h"
#include "input/trace_operands.h"

#include <stdlib.h>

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
	site->object = trace_defined(trace, TRACE_DEFINE_MODULE, module);
	site->offset = offset;
	site->is_query = false;
	return site->function->routine->input_words == input_words &&
	       site->function->routine->output_words == output_words;
}

const struct handle *resolve_references(const struct trace *trace, const struct routine *routine,
					bool inputs, uint64_t *words)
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

void frame_add_note(struct frame *frame, const struct trace *trace, uint8_t tag,
		    struct byte_reader *payload)
{
	if (tag == TRACE_NAN)
		frame->call.nan = read_nan_report(payload);
	else if (tag == TRACE_OPERAND_FILE)
		frame->call.operand_file = read_operand_file(trace, frame->call.function, payload);
}

static bool has_unknowns(const uint64_t *words, unsigned count)
{
	return count > 0 && words[count - 1] != 0;
}

/* The inner library has served the call. It may also know values that its forwarder could not, or
 * that its integers are wide. */
void hand_to_forwarder(const struct frame *frame, struct frame *below)
{
	const struct routine *routine = frame->routine;
	if (below->routine->fields != routine->fields)
		return;
	bool is_wider = frame->call.function->integer_bits > below->call.function->integer_bits;
	below->call.function = frame->call.function;
	bool has_unknown_inputs = has_unknowns(below->inputs, routine->input_words);
	if (is_wider || has_unknown_inputs)
		copy_words(below->inputs, frame->inputs, routine->input_words);
	below->has_served_outputs = frame->call.outputs && (is_wider || has_unknown_inputs);
	copy_words(below->outputs, frame->outputs, routine->output_words);
}

void call_stack_free(struct call_stack *calls)
{
	for (size_t i = 0; i < TRACE_MAX_DEPTH && calls->frames[i]; i++) {
		free(calls->frames[i]->launches);
		free(calls->frames[i]);
	}
}
