/* The command line of diag-analyze. */
#ifndef DIAGTRACE_CLI_OPTIONS_H
#define DIAGTRACE_CLI_OPTIONS_H

#include "cli/command.h"

#define MOST_OPTIONS (16 + MOST_OWN_OPTIONS)

struct options {
	const struct command *command;
	const struct command *const *commands; /* all of them */
	struct view view;
	const char *format; /* as given, or NULL; `view.format` is its place in command->formats */
	const char *output;
	const char *own_values[MOST_OWN_OPTIONS];
	const char **repeated_values; /* of the command's repeatable option */
	size_t repeated_count;
	char **operands; /* inputs, or the program to run; ended by NULL */
	size_t operand_count;
	size_t operands_before_dashes; /* all of them, if there was no -- */
};

/* `commands` ends with NULL, and its first is the default. Exits for bad usage, and after --help or
 * --version. */
void options_parse(struct options *options, const struct command *const *commands, int argc,
		   char **argv);

/* The value of one of the command's own options: "" if it takes none, NULL if it was not given. */
const char *own_option(const struct options *options, const char *name);

/* NULL if there is none. */
const struct command *command_named(const struct command *const *commands, const char *name);

/* The options that a command takes, or with NULL all that may come before one. The list ends with
 * one that has no name. */
void list_options(const struct command *command, struct command_option list[MOST_OPTIONS + 1]);

/* Suggests --help, and exits with EXIT_USAGE. */
_Noreturn void exit_for_usage(void);

#endif
