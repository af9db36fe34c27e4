/* A Fourier transform in the terms of FFTW's guru interface, to which every other interface can be
 * reduced. Nothing here allocates, so the preload can use it inside a call. */
#ifndef DIAGTRACE_COMMON_CALL_TRANSFORM_H
#define DIAGTRACE_COMMON_CALL_TRANSFORM_H

#include <stdbool.h>
#include <stdint.h>

#define TRANSFORM_MOST_DIMENSIONS 8
#define R2R_KIND_COUNT 11

#define CONTIGUOUS_LAYOUT "contiguous"
#define SPLIT_LAYOUT_PREFIX "split:"
#define NO_R2R_KINDS "none"

/* fft.def has the numbers of these three too. */
enum transform_kind {
	TRANSFORM_C2C,
	TRANSFORM_R2C,
	TRANSFORM_C2R,
	TRANSFORM_R2R,
};

enum transform_sign {
	TRANSFORM_FORWARD = -1,
	TRANSFORM_BACKWARD = 1,
};

enum transform_precision {
	TRANSFORM_SINGLE,
	TRANSFORM_DOUBLE,
};

enum transform_side {
	TRANSFORM_INPUT,
	TRANSFORM_OUTPUT,
	TRANSFORM_SIDES,
};

/* Laid out as FFTW's fftw_iodim64. A stride counts elements, which may be complex. */
struct dimension {
	int64_t n;
	int64_t strides[TRANSFORM_SIDES];
};

struct dimensions {
	int count;
	struct dimension each[TRANSFORM_MOST_DIMENSIONS]; /* in C's order */
};

struct transform {
	enum transform_kind kind;
	struct dimensions sizes;
	struct dimensions batch;
	int r2r_kinds[TRANSFORM_MOST_DIMENSIONS];
	bool is_in_place;
	bool is_split; /* real and imaginary parts are in separate arrays */
};

/* By the values of FFTW's fftw_r2r_kind. */
extern const char r2r_kind_names[R2R_KIND_COUNT][sizeof "REDFT00"];

static inline bool transform_is_complex(const struct transform *transform, enum transform_side side)
{
	return transform->kind == TRANSFORM_C2C ||
	       transform->kind == (side == TRANSFORM_INPUT ? TRANSFORM_C2R : TRANSFORM_R2C);
}

static inline bool transform_is_half_complex(const struct transform *transform)
{
	return transform->kind == TRANSFORM_R2C || transform->kind == TRANSFORM_C2R;
}

/* The elements along a dimension. The complex side of a real transform has only half of the last.
 */
int64_t transform_length(const struct transform *transform, enum transform_side side, int index);

/* -1 if it overflows. */
int64_t dimensions_product(const struct dimensions *dimensions);

/* Sets one side's strides as FFTW's basic interface has them, given the last dimension's. Gives
 * the distance to the next array of a batch. */
int64_t transform_pack(struct transform *transform, enum transform_side side, int64_t stride);

/* Sets all strides so, with `howmany` arrays one after another. */
void transform_make_contiguous(struct transform *transform, int64_t howmany);
bool transform_is_contiguous(const struct transform *transform);

#endif
