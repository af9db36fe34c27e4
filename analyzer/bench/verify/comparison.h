/* Comparing two libraries' results, element by element. This runs in the reference's process, so
 * "own" is the reference library and "theirs" is the library being checked. */
#ifndef DIAGTRACE_BENCH_VERIFY_COMPARISON_H
#define DIAGTRACE_BENCH_VERIFY_COMPARISON_H

#include "bench/job/job.h"
#include "bench/verify/assessment.h"
#include "bench/verify/plain_call.h"

bool has_comparable_results(const struct catalog_function *function);

/* Makes the call with this process's library on the inputs of `theirs`, and compares. */
void compare_with_own(const struct job *job, const struct plain_call *theirs,
		      struct assessment *assessment);

#endif
