/* Lines for GPU libraries. */
#ifndef DIAGTRACE_BENCH_GPU_GPU_H
#define DIAGTRACE_BENCH_GPU_GPU_H

#include "bench/job.h"

static inline bool is_gpu_job(const struct job *job)
{
	return job->line.function->routine->is_gpu;
}

/* A fault on the device spoils the process's context for good, so it ends the process. */
void gpu_job_run(const struct job *job, struct outcome *outcome);

/* Needs no driver and no library. Prints nothing if it fails. */
bool gpu_job_emit(const struct job *job, FILE *out, struct problem *problem);

#endif
