#ifndef DIAGTRACE_TEST_COMMAND_H
#define DIAGTRACE_TEST_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

/* A command does not inherit LD_PRELOAD, DIAGTRACE_* or a parallel launcher's variables. */
struct command {
	const char *const *argv; /* LIST("sh", "-c", "..."); the first is looked up in PATH */
	const char *const *env;	 /* LIST("NAME=value", "NAME_TO_UNSET") */
	const char *input;	 /* the text on stdin; none by default */
	const char *folder;	 /* where it starts; the scratch folder by default */
	int timeout_s;		 /* 60 by default; running past it fails the test */
	bool traced;		 /* the tracer goes before any LD_PRELOAD in `env`... */
	bool tracer_last;	 /* ...or after it */
	void (*prepare)(void);	 /* runs in the child just before exec */
};

/* run(COMMAND(.argv = LIST("ls", "-l"), .traced = true)) */
#define COMMAND(...) ((struct command){__VA_ARGS__})

struct outcome {
	char *out;
	char *err;
	int status; /* the exit status, or minus the signal that killed it */
	pid_t pid;
};

struct outcome run(struct command command);

/* Fails unless the exit status is 0. */
struct outcome run_ok(struct command command);

/* Runs the command untraced and then traced, and gives the traced outcome. Fails unless the
 * status, stdout and stderr are the same, so the tracer must have printed nothing. */
struct outcome run_both(struct command command);

/* The same, but the tracer's own lines are left out of the comparison and are all that the
 * outcome's `err` holds. */
struct outcome run_both_with_messages(struct command command);

/* Fails unless `err` is one line from the tracer that contains `part`. */
void assert_one_warning(struct outcome outcome, const char *part);

/* Fails unless the status is 2, stdout is empty and stderr holds `reason`. */
void assert_refused(struct outcome outcome, const char *reason);

/* Runs diag-analyze in the scratch folder: analyze("profile", "trace.bin"). */
#define analyze(...) run_analyzer(LIST(__VA_ARGS__))
struct outcome run_analyzer(const char *const *arguments);

#endif
