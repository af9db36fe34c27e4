/* Telling whether a thread may be in a signal handler, where it must take no lock but our own. */
#ifndef DIAGTRACE_FEATURES_GPU_SIGNAL_CONTEXT_H
#define DIAGTRACE_FEATURES_GPU_SIGNAL_CONTEXT_H

#include <stdbool.h>

/* Takes the loader's lock, so it must not run in the critical section. */
void signal_context_prepare(void);

/* When in doubt it says true. */
bool may_be_in_signal_handler(void);

#endif
