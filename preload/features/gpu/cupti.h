/* Device time. CUPTI reports each kernel, copy and fill some time after it has run, under a number
 * that a callback has noted in the call which launched it. The analyzer joins the two. */
#ifndef DIAGTRACE_FEATURES_GPU_CUPTI_H
#define DIAGTRACE_FEATURES_GPU_CUPTI_H

#include "features/state/rule_value.h"

/* Starts measuring device time, or warns that it cannot. */
void cupti_start(const struct module *driver, int driver_major);

/* The id under which CUPTI will report a graph's node, or 0. Not for the critical section. */
uint64_t cupti_node_id(uintptr_t node);

/* The program is about to use CUPTI, which serves one client at a time. */
builtin_function cupti_claimed;

#endif
