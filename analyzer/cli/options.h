/* The command line of diag-analyze. */
#ifndef DIAGTRACE_OPTIONS_H
#define DIAGTRACE_OPTIONS_H

#include "view/view.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	void (*print)(struct view *view, struct inputs *inputs);
	const char *options; /* the letters of those that it takes, beyond the common ones */
	bool runs_program;
	bool needs_input;
};

struct options {
	const struct command *command;
	struct view view;
	const char *output;
	char **operands; /* inputs, or the program to run; ended by NULL */
	size_t operand_count;
};

/* Exits for bad usage, and after --help or --version. */
void options_parse(struct options *options, int argc, char **argv);

#endif
