/* A BLAS with f2c's conventions: a REAL result is a double, and a complex one is returned through a
 * hidden first argument. */
#include <complex.h>

void r_cnjg(float complex *result, const float complex *value)
{
	*result = conjf(*value);
}

double sdot_(const int *n, const float *x, const int *incx, const float *y, const int *incy)
{
	float sum = 0;

	for (long i = 0; i < *n; i++)
		sum += x[i * *incx] * y[i * *incy];
	return sum;
}

void cdotc_(float complex *result, const int *n, const float complex *x, const int *incx,
	    const float complex *y, const int *incy)
{
	*result = 0;
	for (long i = 0; i < *n; i++) {
		float complex conjugate;

		r_cnjg(&conjugate, &x[i * *incx]);
		*result += conjugate * y[i * *incy];
	}
}
