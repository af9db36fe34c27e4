#include "base/message.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/trace_pattern.h"
#include "common/base/prefix.h"
#include "view/report.h"

#include <stdlib.h>
#include <sys/wait.h>

static int execute(struct options *options)
{
	if (!output_check(options))
		return EXIT_USAGE;
	if (options->output && is_path_of_trace(options->output)) {
		print_message("%s is where the trace goes; give -o another name", options->output);
		return EXIT_USAGE;
	}
	struct trace_list traces = {0};
	int status = launch_traced(&(struct launch){.argv = options->operands, .samples = true},
				   &traces);
	char **paths = paths_of(&traces);
	options->operands = paths;
	options->operand_count = traces.count;
	if (traces.count > 0 && (!output_check(options) ||
				 print_view_of_operands(options, view_report) == EXIT_USAGE)) {
		if (!has_prefix(paths[0], TRACE_IN_MEMORY))
			print_message("the run has no report, but %s is kept%s", paths[0],
				      traces.count > 1 ? ", with the other traces" : "");
		/* If the program failed too, its exit status is the more useful one. */
		status = status ? status : W_EXITCODE(EXIT_USAGE, 0);
	}
	free(paths);
	trace_list_free(&traces);
	exit_like(status);
}

const struct command run_command = {
	.name = "run",
	.summary = "trace a program, print its report and exit as it did",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL | TAKES_REDACT,
	.execute = execute,
	.runs_program = true,
};
