#include "common/call/call_text.h"

#include "common/base/safe_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct short_text real_text(double real, bool single_precision)
{
	struct short_text result;
	int most = single_precision ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
	for (int digits = single_precision ? FLT_DIG : DBL_DIG; digits <= most; digits++) {
		snprintf(result.text, sizeof result.text, "%.*g", digits, isnan(real) ? NAN : real);
		if ((single_precision ? strtof(result.text, NULL) : strtod(result.text, NULL)) ==
		    real)
			break;
	}
	return result;
}

struct short_text duration_text(uint64_t ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	double count = (double)ns;
	size_t unit = 0;
	for (; count >= 999.5 && unit < 3; unit++)
		count /= 1000;
	int decimals = unit == 0 || count >= 99.95 ? 0 : count >= 9.995 ? 1 : 2;
	struct short_text result;
	snprintf(result.text, sizeof result.text, "%.*f%s", decimals, count, units[unit]);
	return result;
}

const char *value_text(const struct value *value, struct short_text *buffer)
{
	char *text = buffer->text;
	const size_t size = sizeof buffer->text;
	switch (value->kind) {
	case VALUE_SIGNED:
		snprintf(text, size, "%" PRId64, value->integer);
		return text;
	case VALUE_UNSIGNED:
		snprintf(text, size, "%" PRIu64, (uint64_t)value->integer);
		return text;
	case VALUE_ADDRESS:
		snprintf(text, size, "0x%" PRIx64, (uint64_t)value->integer);
		return text;
	case VALUE_REAL:
		*buffer = real_text(value->real, value->single_precision);
		return text;
	case VALUE_COMPLEX:
		snprintf(text, size, "%.30s,%.30s",
			 real_text(value->real, value->single_precision).text,
			 real_text(value->imaginary, value->single_precision).text);
		return text;
	case VALUE_LETTER:
		snprintf(text, size, "%c", (char)value->integer);
		return text;
	case VALUE_TEXT:
		return value->text;
	default:
		return "?";
	}
}

static void print_assignment(FILE *out, const char *separator, const struct field *field,
			     const char *text)
{
	fputs(separator, out);
	print_plain(out, field->name);
	fputc('=', out);
	print_plain(out, text);
}

void print_shape_arguments(FILE *out, const struct routine *routine, const uint64_t *inputs,
			   uint64_t varying)
{
	const char *separator = "";
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field))
			continue;
		struct short_text buffer;
		struct value value = field_value(routine, field, inputs);
		print_assignment(out, separator, field,
				 varying >> field->word & 1 ? "*" : value_text(&value, &buffer));
		separator = " ";
	}
}

static bool print_values(FILE *out, const struct call *call, bool inputs, const char *opening)
{
	bool any = false;
	FOR_EACH_FIELD(field, call->function->routine) {
		if ((field->role == FIELD_INPUT) != inputs)
			continue;
		struct short_text buffer;
		struct value value = call_value(call, field);
		print_assignment(out, any ? " " : opening, field, value_text(&value, &buffer));
		any = true;
	}
	return any;
}

void print_call_arguments(FILE *out, const struct call *call)
{
	bool has_inputs = print_values(out, call, true, "");
	if (call->outputs)
		print_values(out, call, false, has_inputs ? " -> " : "-> ");
}
