/* Where a command's results go. */
#ifndef DIAGTRACE_OUTPUT_H
#define DIAGTRACE_OUTPUT_H

#include "cli/options.h"

/* Sets the view's stream and style. Both give false after saying why. */
bool output_open(struct options *options, const struct inputs *inputs);
bool output_close(struct options *options);

/* Opens the operands as inputs, trace.bin if there are none, and prints a view of them. Gives the
 * exit status. */
int print_view_of_operands(struct options *options,
			   void (*print)(struct view *view, struct inputs *inputs));

#endif
