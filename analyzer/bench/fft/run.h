/* Timing a transform. Its planning is not timed. */
#ifndef DIAGTRACE_BENCH_FFT_RUN_H
#define DIAGTRACE_BENCH_FFT_RUN_H

#include "bench/fft/line.h"
#include "bench/job/outcome.h"

void fft_job_run(const struct job *job, struct outcome *outcome);

#endif
