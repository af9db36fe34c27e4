#include "common/client/client_form.h"

#include <inttypes.h>
#include <string.h>

#define JOINED_TYPES 3

bool describe_form(const struct bench_client *client, const struct catalog_function *function,
		   struct client_form *form)
{
	*form = (struct client_form){0};
	return function && !(function->flags & CATALOG_NO_BENCH) &&
	       strcmp(catalog_text(catalog_families[function->family].name), client->family) == 0 &&
	       client->describe(function, form);
}

static char next_letter(struct span *name)
{
	while (name->length > 0) {
		char c = *name->start++;
		name->length--;
		if (c != '-' && c != '_')
			return upper_case(c);
	}
	return '\0';
}

bool names_agree(struct span a, struct span b)
{
	for (;;) {
		char letter = next_letter(&a);
		if (letter != next_letter(&b))
			return false;
		if (!letter)
			return true;
	}
}

const char *argument_named(const struct catalog_function *function, struct span names)
{
	const char *end = names.start + names.length;
	for (const char *start = names.start; start < end;) {
		const char *bar = memchr(start, '|', end - start);
		struct span name = {start, (bar ? bar : end) - start};
		for (unsigned i = 0; i < function->arg_count; i++) {
			const char *argument = catalog_text(catalog_args_of(function)[i].name);
			if (names_agree(name, span_of(argument)))
				return argument;
		}
		start += name.length + 1;
	}
	return NULL;
}

void form_add_flags(struct client_form *form, const struct catalog_function *function,
		    const char *flags)
{
	while (*flags && form->count < MOST_CLIENT_FLAGS) {
		struct span name = next_word(&flags);
		struct span arguments = name;
		const char *equals = memchr(name.start, '=', name.length);
		if (equals) {
			name.length = equals - name.start;
			arguments = (struct span){equals + 1, arguments.length - name.length - 1};
		}
		const char *argument = argument_named(function, arguments);
		if (argument)
			form->flags[form->count++] = (struct client_flag){name, argument, NULL};
	}
}

bool value_word(const struct bench_client *client, const struct field *field, struct value value,
		struct client_word *word)
{
	if (field->type == FIELD_ENUM) {
		struct enumerator member = {value.integer, value.text};
		const char *text = value.text ? client->enumerator_word(field, &member) : NULL;
		snprintf(word->text, sizeof word->text, "%s", text ? text : "");
		return text != NULL;
	}
	if (value.kind == VALUE_REAL || value.kind == VALUE_COMPLEX) {
		*word = client->real_word(value.real, value.single_precision);
		return true;
	}
	snprintf(word->text, sizeof word->text, "%" PRId64, value.integer);
	return value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED;
}

bool print_client_flag(FILE *out, const struct bench_client *client, const struct client_flag *flag,
		       const struct bench_command *command, uint64_t *missing)
{
	int length = (int)flag->name.length;
	if (flag->fixed) {
		fprintf(out, " %.*s %s", length, flag->name.start, flag->fixed);
		return true;
	}
	/* A trace from another release of the library may lack the argument. */
	const struct field *field = routine_field(command->routine, span_of(flag->argument));
	if (!field || field->role != FIELD_INPUT)
		return true;
	struct value value = field_value(command->routine, field, command->inputs);
	if (value.kind == VALUE_UNKNOWN) {
		*missing |= (uint64_t)1 << field->word;
		return true;
	}
	struct client_word word;
	if (!value_word(client, field, value, &word))
		return false;
	fprintf(out, " %.*s %s", length, flag->name.start, word.text);
	if (value.kind == VALUE_COMPLEX && value.imaginary != 0)
		fprintf(out, " %.*si %s", length, flag->name.start,
			client->real_word(value.imaginary, value.single_precision).text);
	return true;
}

static void join_types(struct client_form *form, const struct bench_command *command)
{
	struct client_flag *types = &form->flags[form->count - JOINED_TYPES];
	struct value first = routine_input(command->routine, command->inputs, types[0].argument);
	for (int i = 0; i < JOINED_TYPES; i++) {
		struct value type =
			routine_input(command->routine, command->inputs, types[i].argument);
		if (type.kind == VALUE_UNKNOWN || type.integer != first.integer)
			return;
	}
	types[0].name = span_of("-r");
	form->count -= JOINED_TYPES - 1;
}

bool print_client_form(FILE *out, const struct bench_client *client,
		       const struct bench_command *command, uint64_t *missing)
{
	struct client_form form;
	if (!describe_form(client, command->routine->catalog, &form))
		return false;
	if (form.joins_types)
		join_types(&form, command);
	fprintf(out, "%s%s -f %s", client->program, form.is_wide ? " --api 1" : "",
		form.function.text);
	if (form.other_types)
		fprintf(out, " -r %s", form.other_types);
	for (unsigned i = 0; i < form.count; i++)
		if (!print_client_flag(out, client, &form.flags[i], command, missing))
			return false;
	return true;
}
