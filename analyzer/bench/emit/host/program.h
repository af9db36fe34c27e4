/* A host replay as a C program that needs only the library that it calls. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_PROGRAM_H
#define DIAGTRACE_BENCH_EMIT_HOST_PROGRAM_H

#include "bench/host/replay.h"
#include "bench/job/job.h"

void print_host_program(FILE *out, const struct replay *replay, const struct job_options *options);

#endif
