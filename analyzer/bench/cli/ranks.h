/* diag-bench as one rank of a job that repeats ScaLAPACK's calls. */
#ifndef DIAGTRACE_BENCH_CLI_RANKS_H
#define DIAGTRACE_BENCH_CLI_RANKS_H

#include "bench/cli/results.h"

/* Readies a request that has such calls, and gives true if this rank must leave the printing to
 * rank 0. */
bool ranks_prepare(struct request *request);

/* Runs the jobs in rank 0's order, and speaks only of a fault that rank 0 cannot know of. */
int ranks_follow(const struct results *results);

#endif
