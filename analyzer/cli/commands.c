#include "cli/commands.h"

extern const struct command report_command;
extern const struct command lines_command;
extern const struct command profile_command;
extern const struct command shapes_command;
extern const struct command calls_command;
extern const struct command bench_command;
extern const struct command check_command;
extern const struct command sysinfo_command;
extern const struct command run_command;
extern const struct command attach_command;
extern const struct command diff_command;
extern const struct command scale_command;
extern const struct command tune_command;
extern const struct command export_command;
extern const struct command reduce_command;
extern const struct command completion_command;
extern const struct command sample_command;

/* In the order of --help. The first is the default, and those with a `usage` must come last. */
const struct command *const commands[] = {
	&report_command,     &lines_command,   &profile_command,
	&shapes_command,     &calls_command,   &bench_command,
	&check_command,	     &sysinfo_command, &run_command,
	&attach_command,     &diff_command,    &scale_command,
	&tune_command,	     &export_command,  &reduce_command,
	&completion_command, &sample_command,  NULL,
};
