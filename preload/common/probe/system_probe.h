/* Facts about the machine and this process. Probes start no program, call no numerical library
 * and do not allocate. They share buffers, so one thread at a time may run them. */
#ifndef DIAGTRACE_COMMON_PROBE_SYSTEM_PROBE_H
#define DIAGTRACE_COMMON_PROBE_SYSTEM_PROBE_H

#include "common/probe/fact.h"

void probe_machine(fact_sink *sink, void *context);

/* The same, with `root` in front of the path of every file that is read. */
void probe_machine_under(const char *root, fact_sink *sink, void *context);

#endif
