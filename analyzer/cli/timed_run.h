/* Running a program once, out of sight, to time it. */
#ifndef DIAGTRACE_CLI_TIMED_RUN_H
#define DIAGTRACE_CLI_TIMED_RUN_H

#include "model/trials.h"

struct run_request {
	char *const *argv;
	const char *const *settings; /* NAME=VALUE, ended by NULL */
	double timeout_seconds;	     /* or 0 for none */
	const char *path;	     /* of the program, if it is not argv[0] */
	bool shows_errors;	     /* lets the program write to our standard error */
};

/* Each run reads the same standard input if that is a file, and otherwise gets none. Gives the
 * signal that told diag-analyze to end, which the program got too, or else 0. */
int run_timed(const struct run_request *request, struct timed_run *run);

#endif
