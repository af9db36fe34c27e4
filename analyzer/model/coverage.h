/* What a process's settings left out of its trace. */
#ifndef DIAGTRACE_MODEL_COVERAGE_H
#define DIAGTRACE_MODEL_COVERAGE_H

#include "base/process.h"

/* Whether a variable with this value can leave calls out. */
bool setting_is_filter(const char *variable, const char *value);

/* Whether a filter left out a function that is loaded and would have been traced. */
bool process_was_filtered(const struct process *process);

bool process_was_paused(const struct process *process);

/* The deepest level that was recorded throughout, or UINT32_MAX. */
uint32_t process_deepest_level(const struct process *process);

#endif
