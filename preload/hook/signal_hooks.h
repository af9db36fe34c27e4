/* Keeps the handler of SIGBUS in place and able to run, out of the program's sight. */
#ifndef DIAGTRACE_SIGNAL_HOOKS_H
#define DIAGTRACE_SIGNAL_HOOKS_H

#include <stdbool.h>

/* After libc's functions have been found, and before they are redirected. */
bool signal_hooks_start(void);

#endif
