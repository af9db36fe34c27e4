/* Running the programs whose command lines are lists of steps (see programs/steps.h). */
#ifndef DIAGTRACE_TEST_SUBJECTS_H
#define DIAGTRACE_TEST_SUBJECTS_H

#include "harness.h"

/* The reference libraries, for a step and for a call pattern. */
#define BLAS_FILE SYSTEM_LIBDIR "/blas/libblas.so.3"
#define BLAS " @blas/libblas.so.3"
#define BLAS64 " @blas64/libblas64.so.3"
#define LAPACK " @lapack/liblapack.so.3"
#define LAPACK64 " @lapack64/liblapack64.so.3"
#define LAPACKE " @liblapacke.so.3"

/* The loader expands $ORIGIN to the program's folder, where the stand-ins are. */
#define BESIDE "$ORIGIN/"

/* steps("process", "dot=1 fork dot=2") is an argv. A word in single quotes may hold spaces. */
const char *const *steps(const char *program, const char *words);

/* The setting of LD_PRELOAD for a stand-in, or for a library with an absolute path. */
const char *preloading(const char *library);
#define without_mappings() preloading("libno-shared-mappings.so")

/* Checks that tracing changes nothing, and that the program prints `output` and exits with 0. */
void expect_output(struct command command, const char *output);

/* The same for a program's steps, giving the calls in trace.bin. */
cJSON *trace_steps(const char *program, const char *words, const char *output);

/* The one file in the scratch folder that matches. */
const char *only_file(const char *glob_pattern);

/* A function's calls at any depth according to the profile, for traces too long to list. */
long profiled_calls(const char *input, const char *name);

/* The same, but only the calls that the program made itself. */
double own_calls(const char *input, const char *name);

/* Fails if the analyzer has anything to say about the state of the trace. */
void assert_undamaged(const char *input);

/* Fails unless the first line of the report, and a finding, give this reason for missing calls. */
void assert_starts_incomplete(const char *input, const char *reason);

/* Fails unless the calls are those of the step `dots`, in order from its first, though they may
 * stop early. Gives their number. */
int assert_dots_in_order(const cJSON *calls);

/* For a command's `prepare`: makes file permissions bind root too. */
void obey_permissions(void);

#endif
