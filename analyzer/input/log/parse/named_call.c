#include "input/log/parse/named_call.h"

#include "base/redaction.h"
#include "common/base/intern.h"
#include "common/call/call_text.h"
#include "common/format/trace_encoding.h"

#include <inttypes.h>
#include <math.h>

bool named_call_start(struct named_call *call, struct log *log, struct span name,
		      const char *family)
{
	call->log = log;
	call->name = name.length ? log_name(log, name) : NULL;
	call->family = intern_text(family);
	call->flops = NAN;
	call->count = 0;
	return call->name != NULL;
}

static bool add_word(struct named_call *call, struct span name, struct field field, uint64_t word)
{
	field.name = name.length ? log_name(call->log, name) : NULL;
	field.role = FIELD_INPUT;
	while (field.word < call->count && call->fields[field.word].name != field.name)
		field.word++;
	if (!field.name || field.word == NAMED_CALL_MOST_ARGUMENTS)
		return false;
	call->count += field.word == call->count;
	call->fields[field.word] = field;
	call->draft.inputs[field.word] = word;
	return true;
}

static bool add_text(struct named_call *call, struct span name, struct span text, bool is_list)
{
	return text.length <= LOG_LONGEST_VALUE &&
	       add_word(call, name, (struct field){.type = FIELD_TEXT, .is_list = is_list},
			(uintptr_t)redacted_text(intern(text.start, text.length)));
}

bool named_call_add(struct named_call *call, struct span name, struct value value)
{
	struct short_text buffer;
	switch (value.kind) {
	case VALUE_UNKNOWN:
		/* A null text reads as unknown. */
		return add_word(call, name, (struct field){.type = FIELD_TEXT}, 0);
	case VALUE_SIGNED:
		return add_word(call, name, (struct field){.type = FIELD_SIGNED},
				word_from_signed(value.integer));
	case VALUE_UNSIGNED:
		return add_word(call, name, (struct field){.type = FIELD_UNSIGNED},
				(uint64_t)value.integer);
	case VALUE_REAL:
		return add_word(call, name, (struct field){.type = FIELD_F64},
				word_from_f64(&value.real));
	default:
		return add_text(call, name, span_of(value_text(&value, &buffer)), value.is_list);
	}
}

/* Reals are also read from "inf", "nan" and hexadecimal, which in a log are more likely words. */
static bool is_decimal(struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if (!strchr("0123456789+-.eE", text.start[i]))
			return false;
	return true;
}

bool named_call_add_text(struct named_call *call, struct span name, struct span text)
{
	struct value value = {.kind = VALUE_SIGNED};
	if (span_to_integer(text, &value.integer))
		return named_call_add(call, name, value);
	value.kind = VALUE_REAL;
	if (is_decimal(text) && span_to_real(text, &value.real))
		return named_call_add(call, name, value);
	return add_text(call, name, text, false);
}

bool named_call_add_list(struct named_call *call, struct span name, const int64_t *integers,
			 size_t count)
{
	char text[NAMED_CALL_LONGEST_LIST * sizeof "-9223372036854775808,"];
	size_t length = 0;
	if (count > NAMED_CALL_LONGEST_LIST)
		return false;
	for (size_t i = 0; i < count; i++)
		length += snprintf(text + length, sizeof text - length, "%s%" PRId64, i ? "," : "",
				   integers[i]);
	return add_text(call, name, (struct span){text, length}, true);
}

const struct call_draft *named_call_finish(struct named_call *call)
{
	struct routine routine = {.name = call->name,
				  .family = call->family,
				  .fields = call->fields,
				  .field_count = call->count,
				  .input_words = call->count + 2,
				  .is_named_by_log = true};
	struct function function = {.routine = routine_intern(&routine), .symbol = call->name};
	call->draft.function = intern(&function, sizeof function);
	/* A function without arguments is unique to its name, which log_name has counted
	 * already. */
	if (call->count > 0)
		log_count_name(call->log, call->draft.function);
	call->draft.arg_fields = NULL;
	call->draft.inputs[call->count] = word_from_f64(&call->flops);
	call->draft.inputs[call->count + 1] = 0;
	return &call->draft;
}
