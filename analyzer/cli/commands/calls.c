#include "view/calls.h"
#include "cli/command.h"

const struct command calls_command = {
	.name = "calls",
	.summary = "every call in order, with its arguments",
	.shared_options = TAKES_LEVELS,
	.print = view_calls,
	.needs_input = true,
};
