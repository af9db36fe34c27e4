/* Explaining why some of the calls that a run made are not in its traces. */
#ifndef DIAGTRACE_FINDINGS_MISSING_CALLS_H
#define DIAGTRACE_FINDINGS_MISSING_CALLS_H

#include "input/inputs.h"

/* Gives a sentence that the caller frees, or NULL if no calls are missing. */
char *missing_calls_text(const struct inputs *inputs);

#endif
