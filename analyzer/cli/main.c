#include "cli/launch.h"
#include "cli/output.h"

#include <stdlib.h>

static _Noreturn void run_and_analyze(struct options *options)
{
	struct trace_list traces = {0};
	int status = launch_traced(&(struct launch){.argv = options->operands}, &traces);
	char **paths = paths_of(&traces);
	options->operands = paths;
	options->operand_count = traces.count;
	if (traces.count > 0)
		print_view_of_operands(options, options->command->print);
	free(paths);
	trace_list_free(&traces);
	exit_like(status);
}

int main(int argc, char **argv)
{
	struct options options;
	options_parse(&options, argc, argv);
	if (options.command->execute)
		return options.command->execute(&options);
	if (options.command->runs_program)
		run_and_analyze(&options);
	return print_view_of_operands(&options, options.command->print);
}
