/* The plan and the arrays for one of cuFFT's executions. */
#ifndef DIAGTRACE_BENCH_GPU_FFT_PLAN_H
#define DIAGTRACE_BENCH_GPU_FFT_PLAN_H

#include "bench/base/problem.h"
#include "bench/gpu/program.h"

bool add_fft_plan(struct replay_program *program, struct problem *problem);

#endif
