/* The environment variables that the catalog's allow-lists name. */
#ifndef DIAGTRACE_COMMON_PROBE_VARIABLES_H
#define DIAGTRACE_COMMON_PROBE_VARIABLES_H

#include "common/probe/probe.h"

void probe_thread_variables(const struct probe *probe);
void probe_other_variables(const struct probe *probe);

/* False for a recorded variable whose value is not plainly harmless. */
bool variable_is_harmless(const char *name, const char *value);

#endif
