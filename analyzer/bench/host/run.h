/* Running a job on the host, in a process that has loaded its libraries. */
#ifndef DIAGTRACE_BENCH_HOST_RUN_H
#define DIAGTRACE_BENCH_HOST_RUN_H

#include "bench/host/replay.h"
#include "bench/job/job.h"
#include "bench/job/outcome.h"

/* Builds the job's replay, from its --data file if any. Free the replay even if this fails. */
bool host_job_build(const struct job *job, struct replay *replay, struct problem *problem);

/* Builds the replay and times its call. The replay keeps the call's results, and the caller must
 * free it. */
void host_job_run(const struct job *job, struct replay *replay, struct outcome *outcome);

#endif
