/* The descriptors, the algorithm and the workspace of one of cuDNN's older convolution calls. */
#ifndef DIAGTRACE_BENCH_GPU_CONVOLUTION_H
#define DIAGTRACE_BENCH_GPU_CONVOLUTION_H

#include "bench/base/problem.h"
#include "bench/gpu/program.h"

/* The program's call must have its handle and its operands. */
bool add_convolution(struct replay_program *program, struct problem *problem);

#endif
