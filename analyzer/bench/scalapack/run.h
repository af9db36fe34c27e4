/* Repeating a ScaLAPACK call. Every rank of the job runs the same lines in the same order. */
#ifndef DIAGTRACE_BENCH_SCALAPACK_RUN_H
#define DIAGTRACE_BENCH_SCALAPACK_RUN_H

#include "bench/job/job.h"
#include "bench/job/outcome.h"

bool is_scalapack_job(const struct job *job);

/* Only rank 0's outcome has the times. */
void scalapack_job_run(const struct job *job, struct outcome *outcome);

#endif
