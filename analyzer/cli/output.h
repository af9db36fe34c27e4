/* Where a command's results go. A file is left as it was until output_close. */
#ifndef DIAGTRACE_CLI_OUTPUT_H
#define DIAGTRACE_CLI_OUTPUT_H

#include "cli/options.h"

/* For a command that starts a program, so that hours of running do not end in a mistyped path.
 * Gives false after saying why. */
bool output_check(const struct options *options);

/* Sets the view's stream and style. Both give false after saying why. */
bool output_open(struct options *options, const struct inputs *inputs);
bool output_close(struct options *options);

/* As inputs; trace.bin if there are none. */
bool open_operands(const struct options *options, struct inputs *inputs);

/* Gives the exit status. */
int print_view_of_operands(struct options *options,
			   void (*print)(struct view *view, struct inputs *inputs));

#endif
