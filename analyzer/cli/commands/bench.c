#include "view/bench.h"
#include "cli/command.h"

const struct command bench_command = {
	.name = "bench",
	.summary = "a command line for each distinct call, costliest first",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL,
	.print = view_bench,
	.needs_input = true,
};
