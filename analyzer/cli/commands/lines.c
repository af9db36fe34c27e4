#include "view/lines.h"
#include "cli/command.h"

const struct command lines_command = {
	.name = "lines",
	.summary = "your source lines, costliest first, with the calls that each made",
	.shared_options = TAKES_TOP | TAKES_ALL | TAKES_REDACT,
	.print = view_lines,
	.needs_input = true,
};
