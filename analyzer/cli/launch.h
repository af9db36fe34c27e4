/* Running a program under the preload. */
#ifndef DIAGTRACE_LAUNCH_H
#define DIAGTRACE_LAUNCH_H

#include "input/run_files.h"

/* Gives the program's wait status and its traces. Exits as a shell would if it cannot start. */
int launch_traced(char *const *argv, struct trace_list *traces);

/* Ends this process in the way that a wait status describes. */
_Noreturn void exit_like(int status);

#endif
