#include "view/profile.h"
#include "cli/command.h"

const struct command profile_command = {
	.name = "profile",
	.summary = "calls and time, nested as the calls were",
	.shared_options = TAKES_LEVELS | TAKES_FLAT | TAKES_BY | TAKES_ALL,
	.print = view_profile,
	.needs_input = true,
};
