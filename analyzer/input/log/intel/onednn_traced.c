#include "input/log/intel/onednn_traced.h"

#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/call/call_draft.h"
#include "input/log/intel/benchdnn.h"
#include "input/log/parse/renaming.h"

#include <stdlib.h>

#define FLOAT_DIGITS 8

/* The values that onednn.api records. A text that is not known is NULL. */
struct recorded {
	const struct function *function;
	const char *description;
	const char *attributes;
	int64_t any_layouts;
	int64_t quantized;
};

bool onednn_is_execution(const struct routine *routine)
{
	return routine->has_references && strcmp(routine->family, ONEDNN_FAMILY) == 0 &&
	       routine_input_field(routine, "description");
}

static struct value value_named(const struct call *call, const char *name)
{
	return routine_input(call->function->routine, call->inputs, name);
}

/* The preload writes a float as # and its bits in hexadecimal. */
static char *with_numbers(const char *text)
{
	struct memstream copy;
	FILE *out = memstream_open(&copy);
	for (; *text; text++) {
		if (*text != '#' || strspn(text + 1, "0123456789abcdef") != FLOAT_DIGITS) {
			fputc(*text, out);
			continue;
		}
		uint32_t bits = (uint32_t)strtoul(text + 1, NULL, 16);
		float number;
		memcpy(&number, &bits, sizeof number);
		fprintf(out, "%g", number);
		text += FLOAT_DIGITS;
	}
	return memstream_close(&copy);
}

static void mark_any_layouts(struct onednn_primitive *primitive, uint64_t any_layouts)
{
	static const char *const names[] = {"src", "wei", "dst"};

	for (unsigned i = 0; i < primitive->tensor_count; i++)
		for (unsigned bit = 0; bit < 3; bit++)
			if ((any_layouts >> bit & 1) &&
			    strcmp(primitive->tensors[i].name, names[bit]) == 0)
				primitive->tensors[i].properties = "a";
}

/* Both texts are split in place. A setting with no value is named after unknown= on a bench line.
 */
static bool read_primitive(struct onednn_primitive *primitive, const struct recorded *recorded,
			   char *description, char *attributes)
{
	primitive->engine = strsep(&description, ",");
	primitive->kind = strsep(&description, ",");
	primitive->implementation = strsep(&description, ",");
	primitive->propagation = strsep(&description, ",");
	char *tensors = strsep(&description, ",");
	char *auxiliary = strsep(&description, ",");
	primitive->problem = description;
	if (!description)
		return false;
	if (*tensors && !onednn_read_tensors(primitive, tensors))
		return false;
	mark_any_layouts(primitive, (uint64_t)recorded->any_layouts);
	onednn_read_settings(primitive, attributes);
	onednn_read_settings(primitive, auxiliary);
	if (recorded->quantized)
		onednn_add_setting(primitive, "quantization", "");
	return true;
}

/* The named function, with the traced one's outputs, symbol and library. */
static const struct function *merged_function(const struct function *named,
					      const struct function *traced)
{
	struct field fields[2 * TRACE_MAX_WORDS];
	struct routine routine = *named->routine;
	memcpy(fields, routine.fields, routine.field_count * sizeof *fields);
	FOR_EACH_FIELD(field, traced->routine)
		if (field->role != FIELD_INPUT && routine.field_count < TRACE_MAX_WORDS)
			fields[routine.field_count++] = *field;
	routine.fields = fields;
	routine.output_words = traced->routine->output_words;
	struct function function = *traced;
	function.routine = routine_intern(&routine);
	return intern(&function, sizeof function);
}

static struct renaming renaming_for(const void *key)
{
	const struct recorded *recorded = key;
	struct renaming renaming = {0};
	char *description = with_numbers(recorded->description);
	char *attributes = with_numbers(recorded->attributes ? recorded->attributes : "attributes");
	struct onednn_primitive primitive = {0};
	struct named_call call;
	if (read_primitive(&primitive, recorded, description, attributes) &&
	    onednn_start_call(&call, NULL, primitive.kind)) {
		onednn_describe(&primitive, &call);
		const struct call_draft *draft = named_call_finish(&call);
		uint64_t inputs[TRACE_MAX_WORDS] = {0};
		memcpy(inputs, draft->inputs,
		       draft->function->routine->input_words * sizeof *inputs);
		struct benchdnn_line line = benchdnn_line_for(&primitive);
		renaming = (struct renaming){merged_function(draft->function, recorded->function),
					     intern(inputs, sizeof inputs), line.command,
					     line.left_out};
	}
	free(description);
	free(attributes);
	return renaming;
}

void onednn_name_execution(struct call *call, struct hash_table *cache)
{
	struct recorded key = {call->function, value_named(call, "description").text,
			       value_named(call, "attributes").text,
			       value_named(call, "any_layouts").integer,
			       value_named(call, "quantized").integer};
	if (key.description)
		rename_call(call, cache, &key, sizeof key, renaming_for);
}
