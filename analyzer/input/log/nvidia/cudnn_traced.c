#include "input/log/nvidia/cudnn_traced.h"

#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/call/call_draft.h"
#include "input/log/parse/renaming.h"

#define TEXT_FIELD "operation"

struct recorded {
	const struct function *function;
	const char *text;
};

bool cudnn_is_execution(const struct routine *routine)
{
	const struct field *field = routine->has_references && strcmp(routine->family, "cudnn") == 0
					    ? routine_input_field(routine, TEXT_FIELD)
					    : NULL;
	return field && field->type == FIELD_TEXT;
}

/* A value that this build does not know is skipped, as a later one may record more. */
static bool read_text(struct call_draft *draft, const char *text)
{
	size_t length = strcspn(text, " ");
	if (!has_prefix(text, "cudnn_") || !draft_start(draft, catalog_find(text, length)))
		return false;
	for (text += length; *text; text += length) {
		text++;
		length = strcspn(text, " ");
		size_t name_length = strcspn(text, "= ");
		const struct field *field =
			routine_field(draft->function->routine, (struct span){text, name_length});
		if (field && field->role == FIELD_INPUT && name_length < length &&
		    !draft_parse(draft, field,
				 (struct span){text + name_length + 1, length - name_length - 1}))
			return false;
	}
	return true;
}

static struct renaming renaming_for(const void *key)
{
	const struct recorded *recorded = key;
	struct call_draft draft = {0};
	struct function function = *recorded->function;
	if (!read_text(&draft, recorded->text) ||
	    draft.function->routine->output_words != function.routine->output_words)
		return (struct renaming){0};
	function.routine = draft.function->routine;
	bool is_fused = routine_input(function.routine, draft.inputs, "fused").integer > 0;
	return (struct renaming){
		.function = intern(&function, sizeof function),
		.inputs = intern(draft.inputs, sizeof draft.inputs),
		.left_out = is_fused ? intern_text("fused") : NULL,
	};
}

void cudnn_name_execution(struct call *call, struct hash_table *cache)
{
	struct recorded key = {
		call->function,
		routine_input(call->function->routine, call->inputs, TEXT_FIELD).text};
	if (key.text)
		rename_call(call, cache, &key, sizeof key, renaming_for);
}
