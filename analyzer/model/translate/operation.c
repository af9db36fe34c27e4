#include "model/translate/operation.h"

#include "common/base/words.h"

#include <string.h>

bool is_among(const char *word, const char *words)
{
	return list_has(words, span_of(word));
}

bool is_complex_operation(const struct operation *operation)
{
	return operation->precision == 'c' || operation->precision == 'z';
}

struct argument *find_argument(struct operation *operation, const char *name)
{
	for (size_t i = 0; i < operation->count; i++)
		if (strcmp(operation->arguments[i].name, name) == 0)
			return &operation->arguments[i];
	return NULL;
}

struct value argument_value(struct operation *operation, const char *name)
{
	const struct argument *argument = find_argument(operation, name);
	return argument ? argument->value : unknown_value();
}

char argument_letter(struct operation *operation, const char *name)
{
	struct value value = argument_value(operation, name);
	return (char)(value.kind == VALUE_LETTER ? value.integer : 0);
}

void set_argument(struct operation *operation, const char *name, struct value value)
{
	struct argument *argument = find_argument(operation, name);
	if (argument)
		argument->value = value;
	else if (operation->count < CATALOG_MAX_ARGS)
		operation->arguments[operation->count++] = (struct argument){name, value, false};
}

void drop_argument(struct operation *operation, const char *name)
{
	struct argument *argument = find_argument(operation, name);
	if (argument)
		*argument = operation->arguments[--operation->count];
}

struct value larger_value(struct value a, struct value b)
{
	if (a.kind == VALUE_UNKNOWN || b.kind == VALUE_UNKNOWN)
		return unknown_value();
	return a.integer > b.integer ? a : b;
}

struct value smaller_value(struct value a, struct value b)
{
	if (a.kind == VALUE_UNKNOWN || b.kind == VALUE_UNKNOWN)
		return unknown_value();
	return a.integer < b.integer ? a : b;
}
