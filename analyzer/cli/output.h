/* Where a command's results go. */
#ifndef DIAGTRACE_OUTPUT_H
#define DIAGTRACE_OUTPUT_H

#include "cli/options.h"

/* Sets the view's stream and style. Both give false after saying why. */
bool output_open(struct options *options, const struct inputs *inputs);
bool output_close(struct options *options);

/* As inputs; trace.bin if there are none. */
bool open_operands(const struct options *options, struct inputs *inputs);

/* Gives the exit status. */
int print_view_of_operands(struct options *options,
			   void (*print)(struct view *view, struct inputs *inputs));

#endif
