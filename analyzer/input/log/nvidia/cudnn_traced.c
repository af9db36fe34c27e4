#include "input/log/nvidia/cudnn_traced.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/call/call_draft.h"

#define TEXT_FIELD "operation"

struct recorded {
	const struct function *function;
	const char *text;
};

struct row {
	struct recorded key;
	const struct function *function; /* NULL if the text is not valid */
	const uint64_t *inputs;
	const char *left_out;
};

bool cudnn_is_execution(const struct routine *routine)
{
	const struct field *field = routine->has_references && strcmp(routine->family, "cudnn") == 0
					    ? routine_field(routine, span_of(TEXT_FIELD))
					    : NULL;
	return field && field->role == FIELD_INPUT && field->type == FIELD_TEXT;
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

static void fill_row(struct row *row)
{
	struct call_draft draft = {0};
	struct function function = *row->key.function;
	if (!read_text(&draft, row->key.text) ||
	    draft.function->routine->output_words != function.routine->output_words)
		return;
	function.routine = draft.function->routine;
	row->function = intern(&function, sizeof function);
	row->inputs = intern(draft.inputs, sizeof draft.inputs);
	if (routine_input(function.routine, draft.inputs, "fused").integer > 0)
		row->left_out = intern_text("fused");
}

static bool has_key(const void *row, const void *key)
{
	return memcmp(&((const struct row *)row)->key, key, sizeof(struct recorded)) == 0;
}

void cudnn_name_execution(struct call *call, struct hash_table *cache)
{
	struct recorded key = {
		call->function,
		routine_input(call->function->routine, call->inputs, TEXT_FIELD).text};
	if (!key.text)
		return;
	uint64_t hash = hash_bytes(0, &key, sizeof key);
	struct row *row = hash_table_find(cache, hash, has_key, &key);
	if (!row) {
		row = allocate(sizeof *row);
		row->key = key;
		fill_row(row);
		hash_table_add(cache, hash, row);
	}
	if (!row->function)
		return;
	call->function = row->function;
	call->inputs = row->inputs;
	call->left_out = row->left_out;
}
