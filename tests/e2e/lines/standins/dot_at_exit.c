/* A library that makes a call as the process exits, as a plugin's destructor may. */
#include <stdio.h>

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

__attribute__((destructor)) static void multiply(void)
{
	const int one = 1;
	const double x = 2;

	printf("%g\n", ddot_(&one, &x, &one, &x, &one));
}
