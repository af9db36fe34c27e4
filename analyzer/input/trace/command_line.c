#include "input/trace/command_line.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"

#include <stdlib.h>
#include <string.h>

void filter_command_line(struct process *process, struct argument_filter filter)
{
	for (size_t i = 0; i < process->fact_count; i++) {
		struct fact *fact = &process->facts[i];
		if (strcmp(fact->section, "run") != 0 || strcmp(fact->key, "argv") != 0 ||
		    fact->kind == FACT_FAILURE)
			continue;
		size_t room = SAFE_ARGUMENTS_ROOM(fact->length);
		char *safe = allocate(room);
		fact->length = safe_arguments(&filter, fact->value, fact->length, safe, room);
		fact->value = intern(safe, fact->length);
		free(safe);
	}
}

static bool has_no_sign_of_a_secret(const char *value, const void *context)
{
	(void)context;
	return !is_secret_name(value, strlen(value)) && !strstr(value, "://");
}

void hide_evident_secrets(struct process *process)
{
	filter_command_line(process, (struct argument_filter){has_no_sign_of_a_secret, NULL});
}
