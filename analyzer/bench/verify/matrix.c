#include "bench/verify/matrix.h"

#include <math.h>

static double complex stored_at(const struct matrix *matrix, size_t down, size_t across)
{
	size_t index = down * matrix->row_step + across * matrix->column_step;
	double complex value =
		index < matrix->count ? element_of(matrix->data, matrix->type, index) : NAN;
	return matrix->is_conjugated ? conj(value) : value;
}

double complex matrix_at(const struct matrix *matrix, size_t row, size_t column)
{
	switch (matrix->part) {
	case PART_ALL:
		return stored_at(matrix, row, column);
	case PART_UPPER:
		return row <= column ? stored_at(matrix, row, column) : 0;
	case PART_HESSENBERG:
		return row <= column + 1 ? stored_at(matrix, row, column) : 0;
	case PART_UNIT_LOWER:
		return row > column ? stored_at(matrix, row, column) : row == column;
	default:
		if (row == column)
			return creal(stored_at(matrix, row, column));
		return (row < column) == (matrix->part == PART_HERMITIAN_UPPER)
			       ? stored_at(matrix, row, column)
			       : conj(stored_at(matrix, column, row));
	}
}

struct matrix adjoint(struct matrix matrix)
{
	struct matrix result = matrix;
	result.rows = matrix.columns;
	result.columns = matrix.rows;
	result.row_step = matrix.column_step;
	result.column_step = matrix.row_step;
	result.is_conjugated = !matrix.is_conjugated;
	return result;
}

void multiply(struct matrix a, const double complex *x, double complex *y)
{
	for (size_t row = 0; row < a.rows; row++)
		y[row] = 0;
	for (size_t column = 0; column < a.columns; column++)
		for (size_t row = 0; row < a.rows; row++)
			y[row] += matrix_at(&a, row, column) * x[column];
}

double matrix_gain(struct matrix a)
{
	long double sum = 0;
	for (size_t column = 0; column < a.columns; column++) {
		for (size_t row = 0; row < a.rows; row++) {
			long double size = cabs(matrix_at(&a, row, column));
			sum += size * size;
		}
	}
	return a.columns ? (double)sqrtl(sum / a.columns) : 0;
}

double vector_length(const double complex *x, size_t count)
{
	double length = 0;
	for (size_t i = 0; i < count; i++)
		length = hypot(length, cabs(x[i]));
	return length;
}

double vector_distance(const double complex *x, const double complex *y, size_t count)
{
	double length = 0;
	for (size_t i = 0; i < count; i++)
		length = hypot(length, cabs(x[i] - y[i]));
	return length;
}
