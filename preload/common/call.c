#include "common/call.h"

#include "common/catalog_fields.h"
#include "common/intern.h"
#include "common/trace_encoding.h"

#include <math.h>

static int16_t find_catalog_arg(const struct catalog_function *function, const char *name)
{
	for (int16_t i = 0; function && i < function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(function)[i].name), name) == 0)
			return i;
	return -1;
}

const struct routine *routine_intern(const struct routine *draft)
{
	struct routine routine = *draft;
	struct field fields[MAX_FIELDS];
	routine.shape_words = 0;
	routine.has_references = false;
	routine.status = NULL;
	for (unsigned i = 0; i < routine.field_count; i++) {
		struct field *field = &fields[i];
		*field = draft->fields[i];
		field->catalog_arg = find_catalog_arg(routine.catalog, field->name);
		routine.has_references |= field->type == FIELD_TEXT || field->type == FIELD_HANDLE;
		if (field->role == FIELD_INPUT && field->type != FIELD_ADDRESS &&
		    field->type != FIELD_HANDLE)
			routine.shape_words |= (((uint64_t)1 << field_type_words(field->type)) - 1)
					       << field->word;
	}
	routine.fields = intern(fields, routine.field_count * sizeof *fields);
	FOR_EACH_FIELD(field, &routine)
		if (field->role == FIELD_OUTPUT && strcmp(field->name, "info") == 0)
			routine.status = field;
	return intern(&routine, sizeof routine);
}

static struct value enumerator_value(const struct enumeration *enumeration, int64_t number)
{
	for (size_t i = 0; enumeration && i < enumeration->count; i++)
		if (enumeration->members[i].value == number)
			return (struct value){VALUE_TEXT, .integer = number,
					      .text = enumeration->members[i].name};
	return (struct value){VALUE_SIGNED, .integer = number};
}

static const void *referent(const uint64_t *word)
{
	const void *pointer;
	memcpy(&pointer, word, sizeof pointer);
	return pointer;
}

struct value field_value(const struct routine *routine, const struct field *field,
			 const uint64_t *words)
{
	const struct value unknown = {.kind = VALUE_UNKNOWN};
	unsigned count = field->role == FIELD_INPUT ? routine->input_words : routine->output_words;
	if (!words || (words[count - 1] >> field->word & 1))
		return unknown;
	const uint64_t *word = &words[field->word];
	switch (field->type) {
	case FIELD_SIGNED:
		return (struct value){VALUE_SIGNED, .integer = signed_from_word(*word)};
	case FIELD_UNSIGNED:
		return (struct value){VALUE_UNSIGNED, .integer = (int64_t)*word};
	case FIELD_ADDRESS:
		return (struct value){VALUE_ADDRESS, .integer = (int64_t)*word};
	case FIELD_LETTER:
		return (struct value){VALUE_LETTER, .integer = (uint8_t)*word};
	case FIELD_ENUM:
		return enumerator_value(field->enumeration, signed_from_word(*word));
	case FIELD_F32:
		return (struct value){VALUE_REAL, true, .real = f32_from_word(*word)};
	case FIELD_F64:
		return (struct value){VALUE_REAL, .real = f64_from_word(*word)};
	case FIELD_C32:
		return (struct value){VALUE_COMPLEX, true, .real = f32_from_word(word[0]),
				      .imaginary = f32_from_word(word[1])};
	case FIELD_C64:
		return (struct value){VALUE_COMPLEX, .real = f64_from_word(word[0]),
				      .imaginary = f64_from_word(word[1])};
	case FIELD_TEXT:
		return *word ? (struct value){VALUE_TEXT, .text = referent(word)} : unknown;
	case FIELD_HANDLE: {
		const struct handle *handle = referent(word);
		return (struct value){VALUE_ADDRESS,
				      .integer = handle ? (int64_t)handle->address : 0};
	}
	default:
		return unknown;
	}
}

static double evaluate(const struct routine *routine, catalog_expression expression,
		       const uint64_t *inputs)
{
	double numbers[CATALOG_MAX_ARGS];
	for (unsigned i = 0; i < routine->catalog->arg_count; i++)
		numbers[i] = NAN;
	FOR_EACH_FIELD(field, routine) {
		if (field->role != FIELD_INPUT || field->catalog_arg < 0)
			continue;
		struct value value = field_value(routine, field, inputs);
		if (value.kind != VALUE_UNKNOWN && value.kind != VALUE_COMPLEX)
			numbers[field->catalog_arg] =
				value.kind == VALUE_REAL ? value.real : (double)value.integer;
	}
	return catalog_evaluate(expression, numbers);
}

double routine_flops(const struct routine *routine, const uint64_t *inputs)
{
	return routine->catalog ? evaluate(routine, routine->catalog->flops, inputs) : NAN;
}

bool routine_is_queried(const struct routine *routine, const uint64_t *inputs)
{
	if (!routine->catalog || routine->catalog->query == CATALOG_NO_EXPRESSION)
		return false;
	double answer = evaluate(routine, routine->catalog->query, inputs);
	return !isnan(answer) && answer != 0;
}

bool call_failed(const struct call *call)
{
	const struct field *status = call->function->routine->status;
	return status && call_value(call, status).integer != 0;
}
