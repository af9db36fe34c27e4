/* Working under `ulimit -v`. */
#ifndef DIAGTRACE_BENCH_BASE_ADDRESS_LIMIT_H
#define DIAGTRACE_BENCH_BASE_ADDRESS_LIMIT_H

#include "bench/base/problem.h"

/* In bytes; infinite if there is no limit. */
double address_space_left(void);

/* OpenBLAS retries for ever if it cannot map a buffer, so this makes it map its buffers before the
 * operands use up the address space. `room` is what was left before the library was loaded. Fails
 * if that is too little. */
bool reserve_buffers(void *library, double room, struct problem *problem);

#endif
