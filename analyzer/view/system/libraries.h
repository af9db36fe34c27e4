/* The libraries in a system's description. */
#ifndef DIAGTRACE_VIEW_SYSTEM_LIBRARIES_H
#define DIAGTRACE_VIEW_SYSTEM_LIBRARIES_H

#include "base/json.h"
#include "input/inputs.h"

/* The libraries that were called or, with no inputs, those that this machine has. */
cJSON *libraries_json(const struct inputs *inputs);

/* Whether a fact belongs in its library's entry, and not in a section of its own. */
bool is_about_a_library(const struct fact *fact);

#endif
