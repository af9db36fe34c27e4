/* A GPU replay program as C that needs only the CUDA toolkit. */
#ifndef DIAGTRACE_BENCH_EMIT_GPU_PROGRAM_H
#define DIAGTRACE_BENCH_EMIT_GPU_PROGRAM_H

#include "bench/gpu/program.h"
#include "bench/job/job.h"

void print_gpu_program(FILE *out, const struct replay_program *program,
		       const struct job_options *options);

#endif
