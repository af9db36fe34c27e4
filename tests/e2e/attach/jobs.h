/* Programs that run in the background of a test, to be attached to. */
#ifndef DIAGTRACE_TEST_JOBS_H
#define DIAGTRACE_TEST_JOBS_H

#include "support/installed.h"

#include <stdio.h>

struct job {
	pid_t pid;
	const char *id; /* the pid, as text */
	int input;
	FILE *output; /* with its stderr */
};

/* Returns once the program has printed "ready". It is killed if the test ends first. Skips the test
 * where attaching cannot work. */
struct job start_job(const char *const *argv);

/* programs/job.c, in one of its states. */
struct job job_in(const char *state);

/* Closes its input, makes the file "stop", and gives the rest of its output. It must exit with 0.
 */
char *finish_job(struct job job);
void assert_intact(struct job job);

/* Attaches for a moment, and fails unless that works. */
struct outcome attach_to(struct job job, const char *seconds);

/* Runs a script in which $0 is diag-analyze and $1 the job's pid. */
struct outcome script_on(struct job job, const char *script);

/* The job's file in /proc. */
char *proc_file(struct job job, const char *name);

/* Whether to run at the length of `make test-long`. */
bool is_long_run(void);

#endif
