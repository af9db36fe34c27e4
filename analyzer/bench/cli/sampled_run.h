/* Replaying a sample of a file's lines, each in every column, until the time is up. */
#ifndef DIAGTRACE_BENCH_CLI_SAMPLED_RUN_H
#define DIAGTRACE_BENCH_CLI_SAMPLED_RUN_H

#include "bench/cli/results.h"
#include "bench/cli/sample.h"

/* Prints the results, and leaves in them and in their request only the lines that were replayed.
 * Gives false, after saying why, if they cannot be written. */
bool run_sample(struct sample *sample, struct request *request, struct results *results);

#endif
