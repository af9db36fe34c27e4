#include "bench/gpu/program.h"

#include "common/base/allocate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_taken(const struct replay_program *program, const char *name)
{
	for (size_t i = 0; i < program->variable_count; i++)
		if (strcmp(program->variables[i]->name, name) == 0)
			return true;
	for (size_t i = 0; i < program->buffer_count; i++)
		if (strcmp(program->buffers[i]->name, name) == 0)
			return true;
	return false;
}

static void choose_name(const struct replay_program *program, const char *wanted, char *name,
			size_t size)
{
	snprintf(name, size, "%s", wanted);
	for (unsigned number = 2; is_taken(program, name); number++)
		snprintf(name, size, "%s_%u", wanted, number);
}

struct variable *program_add_variable(struct replay_program *program, const char *name,
				      const char *c_type)
{
	struct variable *variable = allocate(sizeof *variable);
	choose_name(program, name, variable->name, sizeof variable->name);
	variable->c_type = c_type;
	APPEND(program->variables, program->variable_count, variable);
	return variable;
}

struct buffer *program_add_buffer(struct replay_program *program, const char *name,
				  struct layout layout)
{
	struct buffer *buffer = allocate(sizeof *buffer);
	choose_name(program, name, buffer->name, sizeof buffer->name);
	buffer->layout = layout;
	APPEND(program->buffers, program->buffer_count, buffer);
	return buffer;
}

void program_add_step(struct replay_program *program, struct step step)
{
	APPEND(program->set_up, program->set_up_count, step);
}

void program_add_object(struct replay_program *program, struct variable *object,
			struct step creation, const struct catalog_function *destroy)
{
	creation.arguments[0] = (struct argument){PASS_VARIABLE_ADDRESS, .variable = object};
	program_add_step(program, creation);
	struct step end = {destroy, {pass_variable(object)}, .undoes = program->set_up_count};
	APPEND(program->clean_up, program->clean_up_count, end);
}

struct argument *call_argument(struct replay_program *program, const char *name)
{
	const struct catalog_arg *args = catalog_args_of(program->call.function);
	unsigned index = 0;
	while (strcmp(catalog_text(args[index].name), name) != 0)
		index++;
	return &program->call.arguments[index];
}

void replay_program_free(struct replay_program *program)
{
	for (size_t i = 0; i < program->variable_count; i++)
		free(program->variables[i]);
	for (size_t i = 0; i < program->buffer_count; i++)
		free(program->buffers[i]);
	free(program->variables);
	free(program->buffers);
	free(program->set_up);
	free(program->clean_up);
}
