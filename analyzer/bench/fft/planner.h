/* Planning a line through FFTW's guru interface, which MKL has too. */
#ifndef DIAGTRACE_BENCH_FFT_PLANNER_H
#define DIAGTRACE_BENCH_FFT_PLANNER_H

#include "bench/base/library.h"
#include "bench/fft/line.h"

#define MOST_FFT_POINTERS 4

struct fft_planner {
	const struct catalog_function *function;
	struct entry_point entry;
	const char *prefix; /* of the functions in the line's precision */
	void *library;
	bool is_fallback;
	void *threads_library; /* NULL unless the line sets a number of threads */
};

/* An address that the planner takes. */
struct fft_pointer {
	enum transform_side side;
	int64_t offset; /* in reals */
};

bool fft_planner_find(struct fft_planner *planner, const struct fft_line *line,
		      struct problem *problem);

/* Lists them in the order of the planner's arguments, and gives their number. */
size_t fft_pointers(const struct fft_line *line, struct fft_pointer pointers[MOST_FFT_POINTERS]);

static inline bool fft_planner_takes_sign(const struct fft_line *line)
{
	return line->transform.kind == TRANSFORM_C2C && !line->transform.is_split;
}

struct fft_plan {
	void *plan; /* NULL if the library could not make one */
	void (*execute)(void *plan);
	void (*destroy)(void *plan);
};

/* Planning may overwrite the arrays. */
struct fft_plan fft_plan(const struct fft_planner *planner, const struct fft_line *line,
			 void *const arrays[TRANSFORM_SIDES]);

#endif
