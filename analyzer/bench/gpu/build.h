/* Building a replay program from a bench line and the catalog's rules. It loads no library. */
#ifndef DIAGTRACE_BENCH_GPU_BUILD_H
#define DIAGTRACE_BENCH_GPU_BUILD_H

#include "bench/base/problem.h"
#include "bench/gpu/program.h"
#include "bench/job/job.h"

/* Free the program even if this fails. */
bool replay_program_build(struct replay_program *program, const struct job *job,
			  struct problem *problem);

#endif
