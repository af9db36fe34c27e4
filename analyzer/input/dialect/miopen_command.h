/* Reading a MIOpenDriver command: one that MIOpen logged, one of ours, or one that was typed. */
#ifndef DIAGTRACE_MIOPEN_COMMAND_H
#define DIAGTRACE_MIOPEN_COMMAND_H

#include "input/dialect/miopen_shape.h"

struct miopen_command {
	const struct miopen_function *function;
	struct call_draft draft;
	uint64_t shape_key;
	struct bench_totals totals;
	const char *text; /* rebuilt from checked words, and interned */
};

/* `words` follow the program's name. `tag` is empty, or is the name of the function that logged
 * them, earlier in the same line. */
bool miopen_read_command(const char *words, struct span tag, bool may_be_cut,
			 struct miopen_command *command);

#endif
