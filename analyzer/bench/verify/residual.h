/* Checks for results that are not unique. Both sides of the equation that defines them are applied
 * to one random vector, which costs far less than the call did. Arguments are found by LAPACK's
 * names for them. */
#ifndef DIAGTRACE_BENCH_VERIFY_RESIDUAL_H
#define DIAGTRACE_BENCH_VERIFY_RESIDUAL_H

#include "bench/host/invocation.h"
#include "bench/verify/assessment.h"

void check_residuals(const struct invocation *call, struct assessment *assessment);

#endif
