/* Working under `ulimit -v`. */
#ifndef DIAGTRACE_BENCH_BASE_ADDRESS_LIMIT_H
#define DIAGTRACE_BENCH_BASE_ADDRESS_LIMIT_H

#include "bench/base/problem.h"

/* In bytes; infinite if there is no limit. */
double address_space_left(void);

/* OpenBLAS tries for ever to map a buffer that it cannot have. This has it take them before the
 * operands can, and fails if the `room` that there was before it was loaded is too little. */
bool reserve_buffers(void *library, double room, struct problem *problem);

#endif
