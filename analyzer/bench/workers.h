/* Running jobs in other processes: a process can hold only one library and thread count, and a
 * library may crash. */
#ifndef DIAGTRACE_BENCH_WORKERS_H
#define DIAGTRACE_BENCH_WORKERS_H

#include "bench/job.h"

/* Gives an outcome for each job, in memory that lasts. */
struct outcome *run_jobs(const struct job *jobs, size_t count);

/* Sets the thread count and loads the libraries, in a process that has done neither. */
bool become_worker(const struct job_options *options, struct problem *problem);

#endif
