#include "input/trace/stacks.h"

#include "common/base/intern.h"
#include "input/trace/definitions.h"

#include <stdlib.h>

static const struct program_stack *parse_stack(const struct trace *trace, const char *text)
{
	struct code_address frames[TRACE_MAX_STACK_FRAMES];
	size_t count = 0;
	for (char *end; count < TRACE_MAX_STACK_FRAMES; text = end) {
		uint64_t module = strtoull(text, &end, 16);
		if (*end != '+')
			break;
		frames[count++] =
			(struct code_address){trace_defined(trace, TRACE_DEFINE_MODULE, module),
					      strtoull(end + 1, &end, 16)};
	}
	struct program_stack stack = {intern(frames, count * sizeof *frames), count};
	return intern(&stack, sizeof stack);
}

const struct program_stack *trace_stack(struct trace *trace, uint64_t text_id)
{
	if (trace->is_copy)
		return NULL;
	uint64_t key = hash_word(0, text_id);
	const struct program_stack *stack = hash_table_find(&trace->stacks, key, NULL, NULL);
	const char *text = stack ? NULL : trace_defined(trace, TRACE_DEFINE_TEXT, text_id);
	if (text) {
		stack = parse_stack(trace, text);
		hash_table_add(&trace->stacks, key, (void *)stack);
	}
	return stack;
}
