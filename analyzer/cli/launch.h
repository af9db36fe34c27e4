/* Running a program under the preload. */
#ifndef DIAGTRACE_CLI_LAUNCH_H
#define DIAGTRACE_CLI_LAUNCH_H

#include "input/trace/run_files.h"

/* How the path of a trace starts if it was not saved, and lasts only as long as this process. */
#define TRACE_IN_MEMORY "/proc/self/fd/"

struct launch {
	char *const *argv;
	const char *trace_folder; /* or NULL for what DIAGTRACE_OUTPUT says */
	/* Set for one run of a sweep. The program's stdin is `input`, and its stdout goes to
	 * stderr. If diag-analyze gets a signal meanwhile, it raises it again once the program has
	 * ended. */
	bool is_unattended;
	int input;
	/* Samples the program too. A run that writes no trace then gets one of samples alone. */
	bool samples;
};

/* The full path of libdiagtrace.so, for the caller to free. Exits if it is missing. */
char *find_preload(void);

/* Gives the program's wait status and its traces. Exits as a shell would if it cannot start. */
int launch_traced(const struct launch *launch, struct trace_list *traces);

/* The paths of the traces, for inputs_open. The caller frees the array, but not the strings. */
char **paths_of(const struct trace_list *traces);

/* Ends this process in the way that a wait status describes. */
_Noreturn void exit_like(int status);

#endif
