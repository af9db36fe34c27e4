/* cuBLASLt takes a product's shape in descriptor objects, but a bench line has plain values. This
 * adds the steps that make the descriptors from them. */
#ifndef DIAGTRACE_BENCH_GPU_DESCRIPTORS_H
#define DIAGTRACE_BENCH_GPU_DESCRIPTORS_H

#include "bench/base/problem.h"
#include "bench/gpu/program.h"

/* Gives the timed call cuBLASLt's descriptors, and an algorithm for them. */
bool add_descriptors(struct replay_program *program, struct problem *problem);

#endif
