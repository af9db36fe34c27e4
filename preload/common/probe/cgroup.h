/* The limits that this process's control groups set on CPU time and memory. */
#ifndef DIAGTRACE_COMMON_PROBE_CGROUP_H
#define DIAGTRACE_COMMON_PROBE_CGROUP_H

#include "common/probe/probe.h"

void probe_cgroups(const struct probe *probe);

#endif
