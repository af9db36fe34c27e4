/* A call as the MIOpenDriver command that MIOpen would log for it. */
#include "common/call_draft.h"
#include "common/client/miopen_driver.h"
#include "common/count.h"
#include "common/prefix.h"

#include <inttypes.h>
#include <string.h>

struct printer {
	FILE *out;
	const struct bench_command *command;
	const struct miopen_function *function;
	uint64_t *missing;
	bool is_3d;
};

/* The line needs this input, so it is missed if it is unknown. */
static struct value needed(const struct printer *printer, const char *name)
{
	const struct routine *routine = printer->command->routine;
	const struct field *field = routine_field(routine, span_of(name));
	struct value value = routine_input(routine, printer->command->inputs, name);
	if (field && value.kind == VALUE_UNKNOWN)
		*printer->missing |= (uint64_t)1 << field->word;
	return value;
}

static bool is_named(struct value value, const char *name)
{
	return value.kind == VALUE_TEXT && strcmp(value.text, name) == 0;
}

static const char *first_word(const struct printer *printer)
{
	const struct miopen_operation *operation = printer->function->operation;
	struct value datatype = needed(printer, "datatype");
	for (const struct miopen_type *type = operation->types + 1; type->word; type++) {
		if (!is_named(datatype, type->datatype))
			continue;
		struct value param_datatype = needed(printer, "param_datatype");
		if (param_datatype.kind == VALUE_UNKNOWN || !type->param_datatype ||
		    is_named(param_datatype, type->param_datatype))
			return type->word;
	}
	bool as_float = operation->logs_other_types_as_float || datatype.kind == VALUE_UNKNOWN ||
			is_named(datatype, operation->types->datatype);
	return as_float ? operation->types->word : NULL;
}

static void print_flag(const struct printer *printer, const struct miopen_flag *flag)
{
	if (flag->use & MIOPEN_LONG)
		fprintf(printer->out, " --%s ", flag->name);
	else
		fprintf(printer->out, " -%c ", flag->letter);
}

/* Gives the number of axes, or 0 if one of them is unknown. */
static size_t gather_axes(const struct printer *printer, const char *const *fields, int64_t *axes)
{
	size_t count = 0;
	bool known = true;
	for (size_t i = 0; i < MIOPEN_AXES; i++) {
		if (i == MIOPEN_DEPTH_AXIS && !printer->is_3d)
			continue;
		struct value value = needed(printer, fields[i]);
		known &= value.kind != VALUE_UNKNOWN;
		axes[count++] = value.integer;
	}
	return known ? count : 0;
}

static void print_tensor(const struct printer *printer, const struct miopen_flag *flag)
{
	int64_t axes[MIOPEN_AXES];
	size_t count = gather_axes(printer, miopen_length_fields, axes);
	if (count == 0)
		return;
	print_flag(printer, flag);
	for (size_t i = 0; i < count; i++)
		fprintf(printer->out, "%s%" PRId64, i ? "x" : "", axes[i]);
	count = gather_axes(printer, miopen_stride_fields, axes);
	for (size_t i = 0; i < count; i++)
		fprintf(printer->out, "%c%" PRId64, i ? 'x' : ',', axes[i]);
}

/* A vectorised layout changes what the lengths mean, and MIOpen's own line for one is wrong. */
static const char *layout_word(struct value layout)
{
	static const char *const words[] = {"NCHW", "NHWC", "CHWN", "NCDHW", "NDHWC"};

	if (layout.kind != VALUE_TEXT || !skip_prefix(&layout.text, MIOPEN_LAYOUT_PREFIX))
		return NULL;
	for (size_t i = 0; i < COUNT(words); i++)
		if (strcmp(layout.text, words[i]) == 0)
			return words[i];
	return NULL;
}

static const char *mode_word(const struct miopen_mode *mode, struct value value)
{
	while (mode->word && !is_named(value, mode->enumerator))
		mode++;
	return mode->word;
}

static bool print_value(const struct printer *printer, const struct miopen_flag *flag)
{
	struct value value = needed(printer, flag->field);
	if (value.kind == VALUE_UNKNOWN)
		return true;
	bool is_default = value.integer == flag->fallback;
	const char *word = NULL;
	if (flag->kind == MIOPEN_LAYOUT || flag->kind == MIOPEN_WORD) {
		word = flag->kind == MIOPEN_LAYOUT
			       ? layout_word(value)
			       : mode_word(printer->function->operation->modes, value);
		if (!word)
			return false;
		is_default = strcmp(word, printer->is_3d ? "NCDHW" : "NCHW") == 0;
	}
	if (is_default && (flag->use & MIOPEN_UNLESS_DEFAULT))
		return true;
	print_flag(printer, flag);
	if (word)
		fputs(word, printer->out);
	else if (flag->kind == MIOPEN_INTEGER)
		fprintf(printer->out, "%" PRId64, value.integer);
	else
		fprintf(printer->out, flag->kind == MIOPEN_REAL ? "%g" : "%f", value.real);
	return true;
}

bool print_miopen_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	const struct miopen_function *function = miopen_function_named(command->routine->name);
	if (!function || !function->flags)
		return false;
	struct printer printer = {out, command, function, missing, false};
	struct value dimensions = needed(&printer, "spatial_dim");
	printer.is_3d = dimensions.integer == 3 && function->operation->has_3d_form;
	const char *word = first_word(&printer);
	if (!word ||
	    !(printer.is_3d || dimensions.kind == VALUE_UNKNOWN || dimensions.integer == 2))
		return false;

	fprintf(out, MIOPEN_DRIVER " %s", word);
	for (const struct miopen_flag *flag = function->operation->flags; flag->letter; flag++) {
		if ((flag->use & MIOPEN_NOT_PRINTED) ||
		    ((flag->use & MIOPEN_DEEP) && !printer.is_3d))
			continue;
		if (flag->kind == MIOPEN_DIRECTION)
			fprintf(out, " %s", function->flags);
		else if (flag->kind == MIOPEN_TENSOR)
			print_tensor(&printer, flag);
		else if (flag->field && !print_value(&printer, flag))
			return false;
	}
	return true;
}
