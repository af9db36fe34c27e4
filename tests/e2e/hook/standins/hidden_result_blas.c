/* Complex results come through a hidden first argument, as in MKL's Intel interface. */
#include <complex.h>

#ifdef LIKE_MKL
void MKL_Get_Version(void)
{
}

#define DOT zdotc_
#define FIRST_FACTOR conj
#else
#define DOT zdotu_
#define FIRST_FACTOR
#endif

void DOT(double complex *result, const int *n, const double complex *x, const int *incx,
	 const double complex *y, const int *incy)
{
	*result = 0;
	for (long i = 0; i < *n; i++)
		*result += FIRST_FACTOR(x[i * *incx]) * y[i * *incy];
}
