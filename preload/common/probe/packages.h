/* The versions of the numerical packages in this process's Python or conda environment. */
#ifndef DIAGTRACE_COMMON_PROBE_PACKAGES_H
#define DIAGTRACE_COMMON_PROBE_PACKAGES_H

#include "common/probe/probe.h"

void probe_packages(const struct probe *probe);

#endif
