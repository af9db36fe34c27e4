#include "input/trace/command_line.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"

#include <stdlib.h>
#include <string.h>

char *command_line_text(const struct fact *argv)
{
	struct memstream command;
	FILE *out = memstream_open(&command);
	for (size_t at = 0; at < argv->length; at += strlen(argv->value + at) + 1) {
		fputs(at ? " " : "", out);
		(is_redacting() ? print_shell_path : print_shell_word)(out, argv->value + at);
	}
	return memstream_close(&command);
}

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
