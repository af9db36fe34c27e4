/* The libraries in a system's description. */
#ifndef DIAGTRACE_VIEW_SYSTEM_LIBRARIES_H
#define DIAGTRACE_VIEW_SYSTEM_LIBRARIES_H

#include "base/json.h"
#include "input/inputs.h"

/* A list of those that were called, or with no inputs, of those that this machine has. */
cJSON *libraries_json(const struct inputs *inputs);

/* Such a fact is in its library's entry, and has no section of its own. */
bool is_about_a_library(const struct fact *fact);

#endif
