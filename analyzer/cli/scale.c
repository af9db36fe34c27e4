#include "cli/output.h"
#include "input/notice.h"

static int execute(struct options *options)
{
	notice("%s is not in this build", options->command->name);
	return EXIT_USAGE;
}

const struct command scale_command = {.name = "scale", .options = "", .execute = execute};
