#include "view/system/sysinfo.h"
#include "cli/command.h"

const struct command sysinfo_command = {
	.name = "sysinfo",
	.summary = "the recorded system in full; with no input, this machine",
	.shared_options = TAKES_REDACT,
	.print = view_sysinfo,
};
