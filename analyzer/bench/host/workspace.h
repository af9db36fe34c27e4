/* LAPACK's workspace queries, such as lwork = -1. */
#ifndef DIAGTRACE_BENCH_HOST_WORKSPACE_H
#define DIAGTRACE_BENCH_HOST_WORKSPACE_H

#include "bench/host/invocation.h"

/* Asks the library for the workspace sizes that are still unknown, and sets a bit in `queried` for
 * the input word of each. */
bool query_workspace(struct invocation *invocation, uint64_t *queried, struct problem *problem);

#endif
