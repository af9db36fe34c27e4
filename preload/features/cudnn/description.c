#include "features/cudnn/description.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void append(struct graph_text *text,
							 const char *format, ...)
{
	if (text->length >= sizeof text->bytes)
		return;
	va_list arguments;
	va_start(arguments, format);
	text->length += (size_t)vsnprintf(text->bytes + text->length,
					  sizeof text->bytes - text->length, format, arguments);
	va_end(arguments);
}

void graph_text_start(struct graph_text *text, const char *function)
{
	text->function = catalog_find(function, strlen(function));
	text->length = 0;
	append(text, "%s", function);
}

static const struct catalog_arg *argument_named(const struct graph_text *text, const char *name)
{
	for (unsigned i = 0; text->function && i < text->function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(text->function)[i].name), name) == 0)
			return &catalog_args_of(text->function)[i];
	return NULL;
}

static const char *enumerator_name(const struct catalog_arg *arg, int64_t value)
{
	const struct catalog_enumeration *enumeration = &catalog_enumerations[arg->enumeration];
	const struct catalog_enumerator *members =
		&catalog_enumerators[enumeration->first_enumerator];
	for (uint32_t i = 0; i < enumeration->count; i++)
		if (members[i].value == value)
			return catalog_text(members[i].name);
	return NULL;
}

void graph_text_add(struct graph_text *text, const char *name, int64_t value)
{
	const struct catalog_arg *arg = argument_named(text, name);
	const char *word = arg && arg->type == CATALOG_ENUM ? enumerator_name(arg, value) : NULL;
	if (word)
		append(text, " %s=%s", name, word);
	else if (arg && arg->type == CATALOG_CHAR)
		append(text, " %s=%c", name, (char)value);
	else
		append(text, " %s=%" PRId64, name, value);
}

void graph_text_add_list(struct graph_text *text, const char *name, const int64_t *values,
			 int count)
{
	if (count > 0)
		append(text, " %s=", name);
	for (int i = 0; i < count; i++)
		append(text, "%s%" PRId64, i ? "," : "", values[i]);
}
