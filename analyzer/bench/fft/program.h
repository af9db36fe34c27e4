/* The C program that repeats a transform. */
#ifndef DIAGTRACE_BENCH_FFT_PROGRAM_H
#define DIAGTRACE_BENCH_FFT_PROGRAM_H

#include "bench/fft/line.h"

/* The job's libraries must be loaded. */
bool print_fft_program(FILE *out, const struct job *job, struct problem *problem);

#endif
