/* A rocFFT plan, and the call and rocfft-bench command for one execution of it. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_ROCFFT_PLAN_H
#define DIAGTRACE_INPUT_LOG_AMD_ROCFFT_PLAN_H

#include "input/log/parse/format.h"

#define ROCFFT_BENCH "rocfft-bench"
#define ROCFFT_MOST_DIMENSIONS 3

/* Each list of names is in the order of the enumeration's values, and ends with NULL. */
enum rocfft_transform {
	ROCFFT_COMPLEX_FORWARD,
	ROCFFT_COMPLEX_INVERSE,
	ROCFFT_REAL_FORWARD,
	ROCFFT_REAL_INVERSE,
};

enum rocfft_array {
	ROCFFT_INTERLEAVED = 0,
	ROCFFT_REAL = 2,
	ROCFFT_HERMITIAN = 3,
	ROCFFT_UNSET = 5,
};

extern const char *const rocfft_transforms[],
	*const rocfft_precisions[], *const rocfft_placements[], *const rocfft_arrays[];

/* The slowest dimension comes first, as for rocfft-bench. The library has them the other way. */
struct rocfft_numbers {
	int64_t items[ROCFFT_MOST_DIMENSIONS];
	size_t count;
};

/* The input or the output. Strides and a distance that are not given are 0. */
struct rocfft_side {
	int64_t array;
	struct rocfft_numbers strides;
	int64_t distance;
	struct rocfft_numbers offsets;
};

struct rocfft_plan {
	int64_t transform;
	int64_t precision;
	int64_t placement;
	int64_t batch;
	struct rocfft_numbers lengths;
	struct rocfft_side sides[2];
	/* These texts are interned, or NULL. */
	const char *scale;
	const char *token;    /* a token's tail, if flags cannot express it */
	const char *options;  /* flags that set nothing in the plan */
	const char *left_out; /* for unknown= */
};

#define ROCFFT_DEFAULT_PLAN \
	((struct rocfft_plan){.batch = 1, \
			      .sides = {{.array = ROCFFT_UNSET}, {.array = ROCFFT_UNSET}}})

/* The record of one execution. It is interned. */
struct rocfft_execution {
	struct call_draft draft;
	const char *command;
	const char *left_out;
};

/* Reads an enumerator, given by its name or its number. */
bool rocfft_read_choice(struct span word, const char *const *names, int64_t *value);

/* Fails if it is negative, or if there is no room. */
bool rocfft_append(struct rocfft_numbers *numbers, struct span word);

/* NULL if it has no lengths, or if its sizes overflow. */
const struct rocfft_execution *rocfft_execution_of(struct log *log, struct rocfft_plan plan);

#endif
