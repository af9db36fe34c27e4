/* What a trace leaves out. */
#ifndef DIAGTRACE_MODEL_COVERAGE_H
#define DIAGTRACE_MODEL_COVERAGE_H

#include "input/inputs.h"

/* Whether a variable with this value can leave calls out. */
bool setting_is_filter(const char *variable, const char *value);

/* Whether a filter left out a function that is loaded and would have been traced. */
bool process_was_filtered(const struct process *process);

bool process_was_paused(const struct process *process);

/* The numerical libraries that were loaded and cannot be traced, with commas between them. The text
 * is not yet escaped, and the caller frees it. */
char *untraced_libraries_text(const struct inputs *inputs);

/* One of those whose inner calls DIAGTRACE_PATCH=1 would have shown, or NULL. */
const char *unpatched_library(const struct inputs *inputs);

#endif
