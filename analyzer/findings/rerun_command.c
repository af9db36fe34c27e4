#include "findings/rerun_command.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/probe/process.h"
#include "input/trace/command_line.h"
#include "model/facts.h"

#include <stdlib.h>

#define LONGEST_COMMAND 200

static const struct fact *recorded_command(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const struct fact *launch =
			fact_of(inputs_process(inputs, i), "run", LAUNCH_COMMAND_FACT);
		if (launch)
			return launch;
	}
	/* A rank or a worker was started by another command, which may have left no trace. */
	const struct process *only = inputs->count == 1 ? inputs_process(inputs, 0) : NULL;
	return only && only->rank < 0 ? fact_of(only, "run", "argv") : NULL;
}

const char *rerun_command(const struct inputs *inputs)
{
	if (inputs->count > 0 && inputs_process(inputs, 0)->is_span)
		return NULL;
	const struct fact *argv = recorded_command(inputs);
	if (!argv || argv->kind != FACT_LIST || argv->length == 0 ||
	    argv->length > LONGEST_COMMAND ||
	    memmem(argv->value, argv->length, STARS, strlen(STARS)))
		return "COMMAND";
	char *text = command_line_text(argv);
	const char *command = intern_text(text);
	free(text);
	return command;
}

const char *how_to_try_setting(const struct inputs *inputs)
{
	const char *command = rerun_command(inputs);
	if (!command)
		return " The library reads that as it loads, so start the program or kernel again.";
	char *text = format_text(" To measure it: diag-analyze tune -- %s", command);
	const char *sentence = intern_text(text);
	free(text);
	return sentence;
}
