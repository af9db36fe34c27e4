/* The transform that a bench line describes, and where its elements lie in memory. */
#ifndef DIAGTRACE_BENCH_FFT_LINE_H
#define DIAGTRACE_BENCH_FFT_LINE_H

#include "bench/base/problem.h"
#include "bench/job/job.h"
#include "common/call/transform.h"

/* One side's array, in reals. A transform in place has one array for both. */
struct fft_array {
	int64_t count;
	int64_t origin;	   /* of the first element, which a negative stride puts past the start */
	int64_t imaginary; /* from an element's real part to its imaginary one */
	int64_t unit;	   /* what a stride of 1 steps over */
};

struct fft_line {
	struct call_draft draft; /* with its defaults */
	uint64_t defaulted;
	struct transform transform;
	struct fft_array arrays[TRANSFORM_SIDES];
	int sign;
	unsigned flags;
	int threads; /* 0 leaves the library's choice */
	bool is_single;
};

bool is_fft_job(const struct job *job);

/* Fills in `draft` and `defaulted` even if it fails. */
bool fft_line_read(struct fft_line *line, const struct job *job, struct problem *problem);

/* Whether the input must be restored before each call. */
bool fft_overwrites_input(const struct fft_line *line);

#endif
