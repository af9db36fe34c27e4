#include "view/report.h"
#include "cli/command.h"

const struct command report_command = {
	.name = "report",
	.summary = "where the time went, your lines and what to change (the default)",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL | TAKES_REDACT,
	.print = view_report,
	.needs_input = true,
};
