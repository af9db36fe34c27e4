/* Just enough linear algebra to form residuals, with no library's help. */
#ifndef DIAGTRACE_BENCH_VERIFY_MATRIX_H
#define DIAGTRACE_BENCH_VERIFY_MATRIX_H

#include "bench/verify/call_values.h"

enum matrix_part {
	PART_ALL,
	PART_UPPER,
	PART_UNIT_LOWER,
	PART_HESSENBERG,
	PART_HERMITIAN_UPPER,
	PART_HERMITIAN_LOWER,
};

/* Elements past the end of the operand read as NaN. */
struct matrix {
	const void *data;
	enum catalog_type type;
	size_t count;
	size_t rows;
	size_t columns;
	size_t row_step;
	size_t column_step;
	enum matrix_part part;
	bool is_conjugated;
};

double complex matrix_at(const struct matrix *matrix, size_t row, size_t column);

/* Of a matrix whose part is PART_ALL. */
struct matrix adjoint(struct matrix matrix);

/* y = A x, where they do not overlap. */
void multiply(struct matrix a, const double complex *x, double complex *y);

/* The root mean square of the columns' lengths. */
double matrix_gain(struct matrix a);

double vector_length(const double complex *x, size_t count);
double vector_distance(const double complex *x, const double complex *y, size_t count);

#endif
