#include "view/report.h"
#include "cli/command.h"

const struct command report_command = {
	.name = "report",
	.summary = "the system, the profile, the costliest calls and findings (the default)",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL | TAKES_REDACT,
	.print = view_report,
	.needs_input = true,
};
