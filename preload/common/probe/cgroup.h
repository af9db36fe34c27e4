/* The limits that this process's control groups set on CPU time and memory. */
#ifndef DIAGTRACE_COMMON_PROBE_CGROUP_H
#define DIAGTRACE_COMMON_PROBE_CGROUP_H

#include "common/probe/probe.h"

void probe_cgroups(const struct probe *probe);

struct throttling {
	uint64_t periods;
	uint64_t throttled; /* the periods in which the group used up its quota */
};

/* Of the group with the tightest CPU quota that probe_cgroups found. False if it found none. */
bool cgroup_throttling(struct throttling *counts);

#endif
