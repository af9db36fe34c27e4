/* Running or emitting one job in this process, by the host code or the GPU code. */
#ifndef DIAGTRACE_BENCH_RUN_DISPATCH_H
#define DIAGTRACE_BENCH_RUN_DISPATCH_H

#include "bench/job/job.h"
#include "bench/job/outcome.h"

/* Sets the thread count and loads the libraries, in a process that has done neither. */
bool job_load_libraries(const struct job_options *options, struct problem *problem);

/* Times the call, and verifies it if the job asks. The libraries must have been loaded. */
void job_run(const struct job *job, struct outcome *outcome);

/* Prints the job as a C program, or nothing if it fails. A host job loads its libraries into this
 * process; a GPU job needs no library and no driver. */
bool job_emit(const struct job *job, FILE *out, struct problem *problem);

#endif
