/* Each call's length is the number of its line. */
#include <stdlib.h>

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);

static const double one = 1;

static inline __attribute__((always_inline)) double inlined(void)
{
	return cblas_ddot(__LINE__, &one, 0, &one, 0);
}

static __attribute__((noinline)) double fit(void)
{
	double sum = cblas_ddot(__LINE__, &one, 0, &one, 0);

	return sum + inlined();
}

int main(void)
{
	double sum = cblas_ddot(__LINE__, &one, 0, &one, 0);

	return sum + fit() > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
