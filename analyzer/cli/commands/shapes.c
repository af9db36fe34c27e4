#include "view/shapes.h"
#include "cli/command.h"

const struct command shapes_command = {
	.name = "shapes",
	.summary = "calls, time and GFLOP/s for each function and set of arguments",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_ALL | TAKES_BUCKETS,
	.print = view_shapes,
	.needs_input = true,
};
