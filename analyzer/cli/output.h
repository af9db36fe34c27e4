/* Where a command's results go. A file is left as it was until output_close. */
#ifndef DIAGTRACE_CLI_OUTPUT_H
#define DIAGTRACE_CLI_OUTPUT_H

#include "cli/options.h"

/* Checks that the output could be written. A command calls it before starting a program, so that a
 * mistyped path does not waste hours of running. Gives false after saying why. */
bool output_check(const struct options *options);

/* The same, and that it is not where the trace is about to go. */
bool output_check_for_run(const struct options *options);

/* output_open sets the view's stream and style. Both give false after saying why. */
bool output_open(struct options *options, const struct inputs *inputs);
bool output_close(struct options *options);

/* Opens the operands as inputs. With none, a command that needs input gets trace.bin. */
bool open_operands(const struct options *options, struct inputs *inputs);

/* Opens the inputs and the output, calls `print`, and closes both. Gives the exit status. */
int print_view_of_operands(struct options *options,
			   void (*print)(struct view *view, struct inputs *inputs));

#endif
