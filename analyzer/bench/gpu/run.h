/* Running a job on a GPU. */
#ifndef DIAGTRACE_BENCH_GPU_RUN_H
#define DIAGTRACE_BENCH_GPU_RUN_H

#include "bench/job/job.h"
#include "bench/job/outcome.h"

/* A fault on the device leaves the CUDA context unusable, so it ends the process. */
void gpu_job_run(const struct job *job, struct outcome *outcome);

#endif
