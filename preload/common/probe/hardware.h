/* Facts about the processors and the memory. */
#ifndef DIAGTRACE_COMMON_PROBE_HARDWARE_H
#define DIAGTRACE_COMMON_PROBE_HARDWARE_H

#include "common/probe/probe.h"

/* Call it before any OpenMP runtime has started. */
void remember_starting_cores(void);

void probe_cpu(const struct probe *probe);
void probe_memory(const struct probe *probe);

#endif
