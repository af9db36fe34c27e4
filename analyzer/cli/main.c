#include "base/message.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/trace_pattern.h"
#include "common/base/secrets.h"

#include <stdlib.h>
#include <sys/wait.h>

static _Noreturn void run_and_analyze(struct options *options)
{
	if (!output_check(options))
		exit(EXIT_USAGE);
	if (options->output && is_path_of_trace(options->output)) {
		print_message("%s is where the trace goes; give -o another name", options->output);
		exit(EXIT_USAGE);
	}
	struct trace_list traces = {0};
	int status = launch_traced(&(struct launch){.argv = options->operands}, &traces);
	char **paths = paths_of(&traces);
	options->operands = paths;
	options->operand_count = traces.count;
	if (traces.count > 0 &&
	    (!output_check(options) ||
	     print_view_of_operands(options, options->command->print) == EXIT_USAGE)) {
		print_message("the run has no report, but %s is kept%s", paths[0],
			      traces.count > 1 ? ", with the other traces" : "");
		/* The program's own failure says more than ours. */
		status = status ? status : W_EXITCODE(EXIT_USAGE, 0);
	}
	free(paths);
	trace_list_free(&traces);
	exit_like(status);
}

int main(int argc, char **argv)
{
	struct options options;
	options_parse(&options, argc, argv);
	/* The preload complains of a bad value. */
	const char *kept_arguments = getenv("DIAGTRACE_ARGS");
	if (kept_arguments)
		secrets_parse_setting(kept_arguments);
	if (options.command->execute)
		return options.command->execute(&options);
	if (options.command->runs_program)
		run_and_analyze(&options);
	return print_view_of_operands(&options, options.command->print);
}
