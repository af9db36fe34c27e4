/* Running jobs in other processes: a process can hold only one library and thread count, and a
 * library may crash or hang. */
#ifndef DIAGTRACE_BENCH_RUN_WORKERS_H
#define DIAGTRACE_BENCH_RUN_WORKERS_H

#include "bench/job/job.h"
#include "bench/job/outcome.h"

/* Gives an outcome for each job, in the state JOB_WAITING. The outcomes are never freed, and the
 * jobs must not be. At least `kept` workers can stay alive between their jobs. */
struct outcome *workers_start(const struct job *jobs, size_t count, size_t kept);

/* Fills in the job's outcome. Gives false, and leaves it waiting, if a signal has asked diag-bench
 * to end. */
bool workers_run(size_t index);

/* Ends every worker. Gives the signal that asked diag-bench to end, or 0. */
int workers_finish(void);

#endif
