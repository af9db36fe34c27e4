/* Checking the results of a call that has just been made. */
#ifndef DIAGTRACE_BENCH_VERIFY_VERIFY_H
#define DIAGTRACE_BENCH_VERIFY_VERIFY_H

#include "bench/host/replay.h"
#include "bench/job.h"

/* Starts the process that holds the reference library, which must not inherit any other. NULL is
 * the system's. */
void reference_start(const char *libraries);

void verify_call(const struct job *job, const struct replay *replay, struct verdict *verdict);

#endif
