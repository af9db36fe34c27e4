/* What this machine's libraries and drivers say when they are loaded. Each is asked in a child
 * process, so one that crashes or hangs costs only its own facts. */
#ifndef DIAGTRACE_SYSINFO_INSTALLED_H
#define DIAGTRACE_SYSINFO_INSTALLED_H

#include "common/probe/system_probe.h"

/* The section of facts about the library that was asked for: the members of its entry. */
#define INSTALLED_LIBRARY "library"

/* `file` is a path or a soname. One that the loader does not find gives no facts unless it is a
 * path. */
void probe_installed_library(const char *file, fact_sink *sink, void *context);

void probe_installed_runtimes(fact_sink *sink, void *context);
void probe_installed_cuda(fact_sink *sink, void *context);

#endif
