/* Saying on standard error which job is running. */
#ifndef DIAGTRACE_BENCH_CLI_PROGRESS_H
#define DIAGTRACE_BENCH_CLI_PROGRESS_H

#include "bench/job/job.h"

/* For a terminal. `position` says how far the run has got. */
void show_progress(const struct job *job, const char *position);
void clear_progress(void);

#endif
