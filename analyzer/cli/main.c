#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "common/base/secrets.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
	struct options options;
	options_parse(&options, commands, argc, argv);
	/* A bad value is ignored here, because the preload reports it. */
	const char *kept_arguments = getenv("DIAGTRACE_ARGS");
	if (kept_arguments)
		secrets_parse_setting(kept_arguments);
	if (options.command->execute)
		return options.command->execute(&options);
	return print_view_of_operands(&options, options.command->print);
}
