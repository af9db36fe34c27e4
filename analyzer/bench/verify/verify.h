/* Checking the results of a call that has just been made. */
#ifndef DIAGTRACE_BENCH_VERIFY_VERIFY_H
#define DIAGTRACE_BENCH_VERIFY_VERIFY_H

#include "bench/host/replay.h"
#include "bench/job/job.h"
#include "bench/job/outcome.h"

void verify_call(const struct job *job, const struct replay *replay, struct verdict *verdict);

#endif
