#include "view/check.h"
#include "cli/command.h"

const struct command check_command = {
	.name = "check",
	.summary = "crashes, failed calls, NaNs and advice; exits 1 if one is an error",
	.shared_options = TAKES_DIALECT | TAKES_REDACT,
	.print = view_check,
	.needs_input = true,
};
