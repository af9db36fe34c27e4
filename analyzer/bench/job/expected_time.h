/* A rough time for a job's call, from its arguments alone. It is good only for ranking calls. */
#ifndef DIAGTRACE_BENCH_JOB_EXPECTED_TIME_H
#define DIAGTRACE_BENCH_JOB_EXPECTED_TIME_H

#include "bench/job/job.h"

/* Finite and above 0, whatever the arguments are. */
double expected_call_ns(const struct job *job);

#endif
