/* What files tell of the GPUs and their drivers. No driver is loaded. */
#ifndef DIAGTRACE_COMMON_PROBE_GPU_H
#define DIAGTRACE_COMMON_PROBE_GPU_H

#include "common/probe/probe.h"

void probe_nvidia(const struct probe *probe);
void probe_rocm(const struct probe *probe);

#endif
