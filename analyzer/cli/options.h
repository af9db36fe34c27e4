/* The command line of diag-analyze. */
#ifndef DIAGTRACE_CLI_OPTIONS_H
#define DIAGTRACE_CLI_OPTIONS_H

#include "view/view.h"

#include <getopt.h>

#define EXIT_USAGE 2
#define MOST_OWN_OPTIONS 16

struct options;

/* A command either prints a view of its inputs, or does all its work in `execute`. */
struct command {
	const char *name;
	void (*print)(struct view *view, struct inputs *inputs);
	const char *options; /* the letters of the shared ones that it takes, beyond the common */
	bool runs_program;
	bool needs_input;
	int (*execute)(struct options *options); /* gives the exit status */
	const char *formats;			 /* like "text|json|csv", which is the default */
	const char *usage;			 /* for --help after its name */
	struct option own_options[MOST_OWN_OPTIONS]; /* only `name` and `has_arg` are used */
};

extern const struct command diff_command;
extern const struct command export_command;
extern const struct command reduce_command;
extern const struct command scale_command;

struct options {
	const struct command *command;
	struct view view;
	const char *format; /* as given, or NULL; `view.format` is its index in the command's */
	const char *output;
	const char *own_values[MOST_OWN_OPTIONS];
	char **operands; /* inputs, or the program to run; ended by NULL */
	size_t operand_count;
	size_t operands_before_dashes; /* all of them, if there was no -- */
};

/* Exits for bad usage, and after --help or --version. */
void options_parse(struct options *options, int argc, char **argv);

/* The value of one of the command's own options: "" if it takes none, NULL if it was not given. */
const char *own_option(const struct options *options, const char *name);

/* Points to --help, and exits. */
_Noreturn void exit_for_usage(void);

#endif
