/* Checking a transform against its definition, with no reference library. */
#ifndef DIAGTRACE_BENCH_FFT_VERIFY_H
#define DIAGTRACE_BENCH_FFT_VERIFY_H

#include "bench/fft/line.h"
#include "bench/job/outcome.h"

/* Gives a c2r transform's input the symmetry without which its result is not defined. Does nothing
 * for other kinds. */
void fft_make_input_valid(const struct fft_line *line, void *input);

/* Each sum reads the whole of one transform, so a large output is only sampled. */
void fft_verify(const struct fft_line *line, const void *input, const void *output,
		struct verdict *verdict);

#endif
