/* Reading a MIOpenDriver command: one that MIOpen logged, one of ours, or one that was typed. */
#ifndef DIAGTRACE_MIOPEN_COMMAND_H
#define DIAGTRACE_MIOPEN_COMMAND_H

#include "input/dialect/miopen_shape.h"

struct miopen_command {
	const struct miopen_function *function;
	struct call_draft draft;
	struct bench_totals totals;
	char *text; /* rebuilt from checked words */
};

/* `words` follow the program's name, and are written in. `tag` names the function that logged them,
 * or is empty. After a success the caller frees the text. */
bool miopen_read_command(char *words, struct span tag, bool may_be_cut,
			 struct miopen_command *command);

#endif
