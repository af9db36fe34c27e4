/* The interface of a command of diag-analyze. Each command is one file in commands/, and one row of
 * the table in commands.c. */
#ifndef DIAGTRACE_CLI_COMMAND_H
#define DIAGTRACE_CLI_COMMAND_H

#include "view/view.h"

#define EXIT_USAGE 2
#define CANNOT_EXECUTE 126 /* these two are as in a shell */
#define NOT_FOUND 127
#define MOST_OWN_OPTIONS 16

/* The options that several commands share. The parser stores their values in `struct view`.
 * --format, --select and --output need no flag, since every command takes them. */
enum shared_option {
	TAKES_LEVELS = 1 << 0,
	TAKES_FLAT = 1 << 1,
	TAKES_BY = 1 << 2,
	TAKES_TOP = 1 << 3,
	TAKES_DIALECT = 1 << 4,
	TAKES_ALL = 1 << 5,
	TAKES_REDACT = 1 << 6,
	TAKES_BUCKETS = 1 << 7,
};

struct command_option {
	const char *name;
	/* NULL if it takes none. The shell completes FILE, and choices such as "text|json". */
	const char *value;
};

struct options;

struct command {
	const char *name;
	const char *summary; /* its line in `diag-analyze --help` */
	unsigned shared_options;

	/* A command has one of these two. `print` is given its inputs and its output already open.
	 * `execute` does all the work itself, and gives the exit status. */
	void (*print)(struct view *view, struct inputs *inputs);
	int (*execute)(struct options *options);

	bool needs_input;  /* with no operand, it reads trace.bin */
	bool runs_program; /* the first operand is a program, and what follows is the program's */
	bool may_run_program; /* what follows --, if anything, is a program */
	bool writes_trace;    /* its output is a reduced trace, and may replace an earlier one */
	const char *operand;  /* as an option's value, for the shell to complete; NULL means FILE */
	const char *formats;  /* the values of --format; NULL means "text|json|csv" */

	/* Options that no other command has, for own_option to read. A command that has any needs a
	 * `usage`, which `diag-analyze NAME --help` prints. */
	struct command_option own_options[MOST_OWN_OPTIONS];
	const char *repeatable_option; /* the name of one whose values are all kept, or NULL */
	const char *usage;
};

#endif
