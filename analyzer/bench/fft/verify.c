#include "bench/fft/verify.h"

#include "common/base/allocate.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_TERMS 4000000
#define FEWEST_RESULTS 8
#define TOLERANCE 16 /* in roundings, for each doubling of the length */

/* In the order of r2r_kind_names. */
enum r2r_kind {
	R2HC,
	HC2R,
	DHT,
	REDFT00,
	REDFT01,
	REDFT10,
	REDFT11,
	RODFT00,
	RODFT01,
	RODFT10,
	RODFT11
};

static double real_at(const struct fft_line *line, const void *array, int64_t index)
{
	return line->is_single ? ((const float *)array)[index] : ((const double *)array)[index];
}

static void set_real(const struct fft_line *line, void *array, int64_t index, double value)
{
	if (line->is_single)
		((float *)array)[index] = (float)value;
	else
		((double *)array)[index] = value;
}

/* `offset` is a sum of strides. */
static int64_t place_of(const struct fft_line *line, enum transform_side side, int64_t offset)
{
	return line->arrays[side].origin + offset * line->arrays[side].unit;
}

static double complex element_at(const struct fft_line *line, enum transform_side side,
				 const void *array, int64_t offset)
{
	int64_t place = place_of(line, side, offset);
	bool is_complex = transform_is_complex(&line->transform, side);
	return real_at(line, array, place) +
	       I * (is_complex ? real_at(line, array, place + line->arrays[side].imaginary) : 0);
}

static int64_t member_offset(const struct transform *transform, enum transform_side side,
			     int64_t member)
{
	int64_t offset = 0;
	for (int i = 0; i < transform->batch.count; member /= transform->batch.each[i++].n)
		offset += member % transform->batch.each[i].n *
			  transform->batch.each[i].strides[side];
	return offset;
}

/* Makes each element of one plane the conjugate of the one at the negated indices. */
static void mirror(const struct fft_line *line, void *input, int dimension, int64_t offset,
		   int64_t opposite)
{
	if (dimension < line->transform.sizes.count - 1) {
		const struct dimension *each = &line->transform.sizes.each[dimension];
		int64_t stride = each->strides[TRANSFORM_INPUT];
		for (int64_t j = 0; j < each->n; j++)
			mirror(line, input, dimension + 1, offset + j * stride,
			       opposite + (each->n - j) % each->n * stride);
		return;
	}
	double complex value = conj(element_at(line, TRANSFORM_INPUT, input, opposite));
	int64_t place = place_of(line, TRANSFORM_INPUT, offset);
	set_real(line, input, place, creal(value));
	set_real(line, input, place + line->arrays[TRANSFORM_INPUT].imaginary,
		 offset == opposite ? 0 : cimag(value));
}

void fft_make_input_valid(const struct fft_line *line, void *input)
{
	const struct transform *transform = &line->transform;
	const struct dimension *last = &transform->sizes.each[transform->sizes.count - 1];
	int64_t members =
		transform->kind == TRANSFORM_C2R ? dimensions_product(&transform->batch) : 0;
	for (int64_t member = 0; member < members; member++) {
		int64_t first = member_offset(transform, TRANSFORM_INPUT, member);
		int64_t nyquist = first + last->n / 2 * last->strides[TRANSFORM_INPUT];
		mirror(line, input, 0, first, first);
		if (last->n % 2 == 0)
			mirror(line, input, 0, nyquist, nyquist);
	}
}

/* exp(2 pi i a b / period). Whole turns are dropped first, since they would cost accuracy. */
static double complex turn(int64_t a, int64_t b, int64_t period)
{
	double fraction = (double)(__extension__(__int128) a * b % period) / (double)period;
	return cexp(2 * M_PI * I * fraction);
}

/* What input j adds to output k, as FFTW's manual defines each kind. */
static double r2r_factor(enum r2r_kind kind, int64_t n, int64_t j, int64_t k)
{
	switch (kind) {
	case R2HC:
		return 2 * k <= n ? creal(turn(j, k, n)) : cimag(turn(j, k, n));
	case HC2R:
		return (j == 0 || 2 * j == n ? 1 : 2) *
		       (2 * j <= n ? creal(turn(j, k, n)) : cimag(turn(j, k, n)));
	case DHT:
		return creal(turn(j, k, n)) + cimag(turn(j, k, n));
	case REDFT00:
		return (j == 0 || j == n - 1 ? 1 : 2) * creal(turn(j, k, MAX(2 * (n - 1), 1)));
	case REDFT01:
		return (j == 0 ? 1 : 2) * creal(turn(j, 2 * k + 1, 4 * n));
	case REDFT10:
		return 2 * creal(turn(2 * j + 1, k, 4 * n));
	case REDFT11:
		return 2 * creal(turn(2 * j + 1, 2 * k + 1, 8 * n));
	case RODFT00:
		return 2 * cimag(turn(j + 1, k + 1, 2 * (n + 1)));
	case RODFT01:
		return (j == n - 1 ? 1 : 2) * cimag(turn(j + 1, 2 * k + 1, 4 * n));
	case RODFT10:
		return 2 * cimag(turn(2 * j + 1, k + 1, 4 * n));
	default:
		return 2 * cimag(turn(2 * j + 1, 2 * k + 1, 8 * n));
	}
}

static double complex factor(const struct fft_line *line, int dimension, int64_t j, int64_t k)
{
	const struct transform *transform = &line->transform;
	int64_t n = transform->sizes.each[dimension].n;
	if (transform->kind == TRANSFORM_R2R)
		return r2r_factor(transform->r2r_kinds[dimension], n, j, k);
	/* An element of the stored half stands for its conjugate too. */
	bool is_doubled = transform->kind == TRANSFORM_C2R &&
			  dimension == transform->sizes.count - 1 && j > 0 && 2 * j != n;
	return (is_doubled ? 2 : 1) * turn(line->sign * j, k, n);
}

struct direct_sum {
	const struct fft_line *line;
	const void *input;
	double complex *factors[TRANSFORM_MOST_DIMENSIONS]; /* for one result */
};

static long double complex sum_from(const struct direct_sum *sum, int dimension, int64_t offset)
{
	const struct transform *transform = &sum->line->transform;
	if (dimension >= transform->sizes.count)
		return element_at(sum->line, TRANSFORM_INPUT, sum->input, offset);
	int64_t stride = transform->sizes.each[dimension].strides[TRANSFORM_INPUT];
	int64_t length = transform_length(transform, TRANSFORM_INPUT, dimension);
	long double complex total = 0;
	for (int64_t j = 0; j < length; j++)
		total += sum->factors[dimension][j] *
			 sum_from(sum, dimension + 1, offset + j * stride);
	return total;
}

static double error_of_result(struct direct_sum *sum, const void *output, int64_t index)
{
	const struct transform *transform = &sum->line->transform;
	int64_t offset = 0;
	for (int i = 0; i < transform->sizes.count; i++) {
		int64_t k = index % transform_length(transform, TRANSFORM_OUTPUT, i);
		index /= transform_length(transform, TRANSFORM_OUTPUT, i);
		offset += k * transform->sizes.each[i].strides[TRANSFORM_OUTPUT];
		for (int64_t j = 0; j < transform_length(transform, TRANSFORM_INPUT, i); j++)
			sum->factors[i][j] = factor(sum->line, i, j, k);
	}
	offset += member_offset(transform, TRANSFORM_OUTPUT, index);
	double complex expected =
		(double complex)sum_from(sum, 0, member_offset(transform, TRANSFORM_INPUT, index));
	double error = cabs(
		element_at(sum->line, TRANSFORM_OUTPUT, output, offset) -
		(transform_is_complex(transform, TRANSFORM_OUTPUT) ? expected : creal(expected)));
	return isnan(error) ? INFINITY : error;
}

/* The first and the last, and others at steps of the golden ratio, which no size can line up with.
 */
static int64_t sampled_index(int64_t sample, int64_t results)
{
	return sample == 1
		       ? results - 1
		       : (int64_t)(fmod((double)sample * 0.6180339887498949, 1) * (double)results);
}

void fft_verify(const struct fft_line *line, const void *input, const void *output,
		struct verdict *verdict)
{
	const struct transform *transform = &line->transform;
	struct direct_sum sum = {line, input, {0}};
	int64_t points = dimensions_product(&transform->sizes);
	int64_t results = dimensions_product(&transform->batch);
	double typical = sqrt((double)points); /* of a result, since inputs are random in [-1, 1) */
	for (int i = 0; i < transform->sizes.count; i++) {
		sum.factors[i] = allocate(transform->sizes.each[i].n * sizeof *sum.factors[i]);
		results *= transform_length(transform, TRANSFORM_OUTPUT, i);
		typical *= transform->kind == TRANSFORM_R2R ? M_SQRT2 : 1;
	}
	int64_t checked = MIN(MAX(MOST_TERMS / points, FEWEST_RESULTS), results);
	double error = 0;
	for (int64_t i = 0; i < checked; i++)
		error = fmax(error,
			     error_of_result(&sum, output,
					     checked == results ? i : sampled_index(i, results)) /
				     typical);
	for (int i = 0; i < transform->sizes.count; i++)
		free(sum.factors[i]);
	double tolerance = TOLERANCE * (line->is_single ? FLT_EPSILON : DBL_EPSILON) *
			   (1 + log2((double)points));
	verdict->kind = error > tolerance ? VERDICT_WRONG : VERDICT_PASSED;
	snprintf(verdict->text, sizeof verdict->text,
		 "%" PRId64 " of %" PRId64 " results by direct sums, error %.1e, tolerance %.1e",
		 checked, results, error, tolerance);
}
