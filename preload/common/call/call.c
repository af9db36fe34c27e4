#include "common/call/call.h"

#include "common/base/intern.h"
#include "common/catalog/fields.h"
#include "common/format/trace_encoding.h"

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
	struct routine routine;
	struct field fields[MAX_FIELDS];
	/* Its padding is interned too, and the draft's may hold anything. */
	memset(&routine, 0, sizeof routine);
	routine.name = draft->name;
	routine.family = draft->family;
	routine.catalog = draft->catalog;
	routine.field_count = draft->field_count;
	routine.input_words = draft->input_words;
	routine.output_words = draft->output_words;
	routine.is_gpu = routine.catalog && catalog_families[routine.catalog->family].is_gpu;
	routine.is_linear_algebra = catalog_interface_of(routine.family) != INTERFACE_OTHER;
	routine.is_proxy = draft->is_proxy;
	routine.is_named_by_log = draft->is_named_by_log;
	routine.is_region = routine.family && strcmp(routine.family, TRACE_REGION_FAMILY) == 0;
	for (unsigned i = 0; i < routine.field_count; i++) {
		struct field *field = &fields[i];
		*field = draft->fields[i];
		field->catalog_arg = find_catalog_arg(routine.catalog, field->name);
		field->is_list |=
			routine.catalog && field->catalog_arg >= 0 && field->type == FIELD_TEXT &&
			catalog_args_of(routine.catalog)[field->catalog_arg].type == CATALOG_LIST;
		routine.has_references |= field->type == FIELD_TEXT || field->type == FIELD_HANDLE;
		if (field->role == FIELD_INPUT && field->type != FIELD_ADDRESS &&
		    field->type != FIELD_HANDLE)
			routine.shape_words |= field_word_mask(field->type) << field->word;
	}
	routine.fields = intern(fields, routine.field_count * sizeof *fields);
	FOR_EACH_FIELD(field, &routine) {
		enum status_kind kind = field_status_kind(routine.catalog, routine.family,
							  field->name, field->type, field->role);
		if (kind != STATUS_NONE) {
			routine.status = field;
			routine.status_kind = kind;
		}
		if (is_warning_field(field->name, field->type, field->role))
			routine.warning = field;
		if (is_kernel_field(field->name, field->type, field->role))
			routine.kernel = field;
	}
	return intern(&routine, sizeof routine);
}

static double f16_from_word(uint64_t word)
{
	unsigned exponent = word >> 10 & 0x1f;
	unsigned fraction = word & 0x3ff;
	double size = exponent == 0x1f ? (fraction ? NAN : INFINITY)
		      : exponent == 0  ? fraction * 0x1p-24
				       : (fraction + 0x400) * 0x1p-25 * (1U << exponent);
	return word & 0x8000 ? -size : size;
}

static double real_from_word(uint64_t format, uint64_t word)
{
	if (format == SCALAR_F16)
		return f16_from_word(word);
	if (format == SCALAR_BF16)
		return f32_from_word(__builtin_bswap16((uint16_t)word));
	return format == SCALAR_F32 ? f32_from_word(word) : f64_from_word(word);
}

static struct value scalar_value(uint64_t format, const uint64_t *parts)
{
	if (format == SCALAR_I32)
		return (struct value){VALUE_SIGNED, .integer = signed_from_word(parts[0])};
	uint64_t part = format & ~(uint64_t)SCALAR_COMPLEX;
	if (part < SCALAR_F16 || part > SCALAR_F64)
		return (struct value){.kind = VALUE_UNKNOWN};
	bool is_complex = format & SCALAR_COMPLEX;
	return (struct value){is_complex ? VALUE_COMPLEX : VALUE_REAL, part != SCALAR_F64,
			      .real = real_from_word(part, parts[0]),
			      .imaginary = is_complex ? real_from_word(part, parts[1]) : 0};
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
	case FIELD_ENUM: {
		int64_t number = signed_from_word(*word);
		const char *name = enumerator_text(field->enumeration,
						   field_is_bit_set(routine, field), number);
		return (struct value){name ? VALUE_TEXT : VALUE_SIGNED, .integer = number,
				      .text = name};
	}
	case FIELD_F32:
		return scalar_value(SCALAR_F32, word);
	case FIELD_F64:
		return scalar_value(SCALAR_F64, word);
	case FIELD_C32:
		return scalar_value(SCALAR_COMPLEX | SCALAR_F32, word);
	case FIELD_C64:
		return scalar_value(SCALAR_COMPLEX | SCALAR_F64, word);
	case FIELD_SCALAR:
		return scalar_value(word[0], word + 1);
	case FIELD_TEXT:
		return *word ? (struct value){VALUE_TEXT, .text = referent(word),
					      .is_list = field->is_list}
			     : unknown;
	case FIELD_HANDLE: {
		const struct handle *handle = referent(word);
		return (struct value){VALUE_ADDRESS,
				      .integer = handle ? (int64_t)handle->address : 0};
	}
	default:
		return unknown;
	}
}

double list_product(const char *text)
{
	double product = 1;
	for (const char *at = text; *at;) {
		if (at > text && *at++ != ',')
			return NAN;
		bool is_negative = *at == '-';
		const char *digits = at + is_negative;
		double member = 0;
		for (at = digits; *at >= '0' && *at <= '9'; at++)
			member = 10 * member + (*at - '0');
		if (at == digits || (*digits == '0' && at > digits + 1))
			return NAN;
		product *= is_negative ? -member : member;
	}
	return product;
}

void routine_numbers(const struct routine *routine, const uint64_t *inputs,
		     double numbers[CATALOG_MAX_ARGS])
{
	for (unsigned i = 0; i < routine->catalog->arg_count; i++)
		numbers[i] = NAN;
	FOR_EACH_FIELD(field, routine) {
		if (field->role != FIELD_INPUT || field->catalog_arg < 0)
			continue;
		struct value value = field_value(routine, field, inputs);
		if (value.is_list)
			numbers[field->catalog_arg] = list_product(value.text);
		else if (value.kind != VALUE_UNKNOWN && value.kind != VALUE_COMPLEX)
			numbers[field->catalog_arg] =
				value.kind == VALUE_REAL ? value.real : (double)value.integer;
	}
}

static double evaluate(const struct routine *routine, catalog_expression expression,
		       const uint64_t *inputs)
{
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, inputs, numbers);
	return catalog_evaluate(expression, numbers);
}

double routine_flops(const struct routine *routine, const uint64_t *inputs)
{
	if (routine->is_named_by_log)
		return f64_from_word(inputs[routine->input_words - 2]);
	return routine->catalog ? evaluate(routine, routine->catalog->flops, inputs) : NAN;
}

bool routine_is_queried(const struct routine *routine, const uint64_t *inputs)
{
	if (!routine->catalog || routine->catalog->query == CATALOG_NO_EXPRESSION)
		return false;
	double answer = evaluate(routine, routine->catalog->query, inputs);
	return !isnan(answer) && answer != 0;
}

const struct field *call_verdict(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	return routine->warning && call_value(call, routine->warning).integer != 0
		       ? routine->warning
		       : routine->status;
}

bool call_failed(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (!routine->status)
		return false;
	if (call_verdict(call) == routine->warning)
		return true;
	struct value status = call_value(call, routine->status);
	return status.kind != VALUE_UNKNOWN &&
	       status_is_failure(routine->status_kind, status.integer == 0);
}
