/* A call as a MIOpenDriver command, with its flags in the order of MIOpen's logs. */
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/call/call_draft.h"
#include "common/client/miopen_driver.h"

#include <inttypes.h>
#include <string.h>

struct printer {
	FILE *out;
	const struct bench_command *command;
	const struct miopen_function *function;
	uint64_t *missing;
	bool is_3d;
};

/* An input that the line needs. If its value is unknown, it is marked as missing. */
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

static bool may_be(struct value value, const char *name)
{
	return value.kind == VALUE_UNKNOWN || is_named(value, name);
}

/* NULL if the driver has no word for these types. MIOpen then logs the word for floats. */
static const char *first_word(const struct printer *printer)
{
	const struct miopen_type *type = printer->function->operation->types;
	struct value datatype = needed(printer, "datatype");
	if (may_be(datatype, type->datatype))
		return type->word;
	if (!may_be(needed(printer, "param_datatype"), "miopenFloat"))
		return NULL;
	struct value scale = needed(printer, "scale_datatype");
	while (type->word && !(is_named(datatype, type->datatype) &&
			       (!type->scale_datatype || may_be(scale, type->scale_datatype))))
		type++;
	return type->is_unreleased ? NULL : type->word;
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
		if (!word || (printer->function->operation == &miopen_batch_norm &&
			      strcmp(word, "CHWN") == 0))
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

/* The arithmetic on lengths is unsigned, so that a damaged input wraps round and does not
 * overflow. */
static uint64_t length_of(const struct bench_command *command, const char *name)
{
	return (uint64_t)routine_input(command->routine, command->inputs, name).integer;
}

void print_miopen_output_padding(FILE *out, const struct bench_command *command)
{
	if (!is_named(routine_input(command->routine, command->inputs, "mode"), "miopenTranspose"))
		return;
	for (size_t i = 0; i < COUNT(miopen_spatial_axes); i++) {
		const struct miopen_axis *axis = &miopen_spatial_axes[i];
		uint64_t output = length_of(command, axis->output);
		uint64_t stride = length_of(command, axis->stride);
		uint64_t dilation = length_of(command, axis->dilation);
		uint64_t padding = output + 2 * length_of(command, axis->pad) -
				   (length_of(command, axis->input) - 1) * stride -
				   (length_of(command, axis->filter) - 1) * dilation - 1;
		if (output > 0 && padding > 0 && (padding < stride || padding < dilation))
			fprintf(out, " %s %" PRIu64, axis->output_padding_flag, padding);
	}
}

bool print_miopen_command_as(FILE *out, const struct bench_command *command, const char *word,
			     const char *direction, uint64_t *missing)
{
	const struct miopen_function *function = miopen_function_named(command->routine->name);
	struct printer printer = {out, command, function, missing, false};
	struct value dimensions = needed(&printer, "spatial_dim");
	printer.is_3d = dimensions.integer == 3 && function->operation->has_3d_form;
	if (!(printer.is_3d || dimensions.kind == VALUE_UNKNOWN || dimensions.integer == 2))
		return false;

	fprintf(out, MIOPEN_DRIVER " %s", word);
	for (const struct miopen_flag *flag = function->operation->flags; flag->letter; flag++) {
		if ((flag->use & MIOPEN_NOT_PRINTED) ||
		    ((flag->use & MIOPEN_DEEP) && !printer.is_3d))
			continue;
		if (flag->kind == MIOPEN_DIRECTION)
			fprintf(out, " %s", direction);
		else if (flag->kind == MIOPEN_TENSOR)
			print_tensor(&printer, flag);
		else if (flag->field && !print_value(&printer, flag))
			return false;
	}
	print_miopen_output_padding(out, command);
	return true;
}

bool print_miopen_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	const struct miopen_function *function = miopen_function_named(command->routine->name);
	if (!function || !function->flags)
		return false;
	const char *word = first_word(&(struct printer){out, command, function, missing, false});
	if (!word || !print_miopen_command_as(out, command, word, function->flags, missing))
		return false;
	if (strstr(command->routine->name, "InvVariance"))
		fputs(" -I 1", out);
	return true;
}
