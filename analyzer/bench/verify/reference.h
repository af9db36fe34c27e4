/* The reference library's process. It forks for each call, so that a crash costs only that one. */
#ifndef DIAGTRACE_BENCH_VERIFY_REFERENCE_H
#define DIAGTRACE_BENCH_VERIFY_REFERENCE_H

#include "bench/job/job.h"
#include "bench/verify/assessment.h"
#include "bench/verify/plain_call.h"

/* Starts the process that holds the reference library. Call it before loading any other library,
 * which the process would inherit. NULL stands for the system's Netlib libraries. */
void reference_start(const char *libraries);

/* Asks the reference's process to run compare_with_own. */
void check_against_reference(const struct job *job, const struct plain_call *plain,
			     struct assessment *assessment);

#endif
