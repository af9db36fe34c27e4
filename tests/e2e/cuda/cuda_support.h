/* What the CUDA tests share. They need no GPU: see standins/ and programs/cuda_steps.h. */
#ifndef DIAGTRACE_TEST_CUDA_SUPPORT_H
#define DIAGTRACE_TEST_CUDA_SUPPORT_H

#include "support/installed.h"
#include "support/subjects.h"

#define DRIVER " @cuda/libcuda.so.1"
#define CUBLAS " @cuda/libcublas.so.13"

#define GPU_TIME "DIAGTRACE_GPU_TIME=1"

/* Call patterns, without indentation, for the kernel launch inside each stand-in library's
 * calls. */
#define BLAS_LAUNCH "cuLaunchKernel kernel=blas::gemm()"
#define LT_LAUNCH "cuLaunchKernelEx kernel=lt::matmul()"
#define SOLVER_LAUNCH "cuLaunchKernelEx kernel=solver::panel()"

/* The path of a file that programs.mk builds. Skips the test if it was left out. */
const char *require_cuda_file(const char *name);

/* A program in cuda/ with its steps, on the stand-in libraries. `settings` may be null. */
struct command on_standins(const char *program, const char *words, const char *const *settings);

/* Runs cuda/steps as expect_output does, with `start` before the words, and gives the calls that
 * follow it. `setting` is NAME=value, or null. */
cJSON *trace_cuda_with(const char *setting, const char *words, const char *output);
cJSON *trace_cuda(const char *words, const char *output);

/* The calls in a trace of cuda/steps that follow `start`. */
cJSON *calls_after_start(const char *input);

/* The profile's level-1 node of this name. */
const cJSON *top_node(const char *input, const char *name);

/* What trace.bin gives as the version of the library whose path has this in it. */
const char *version_of(const char *soname);

#endif
