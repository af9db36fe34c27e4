/* A BLAS that compares its callers' pointers with the addresses of its own functions. */
#include <stdbool.h>

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	double sum = 0;
	for (long i = 0; i < *n; i++)
		sum += x[i * *incx] * y[i * *incy];
	return sum;
}

double dasum_(const int *n, const double *x, const int *incx)
{
	double sum = 0;
	for (long i = 0; i < *n; i++)
		sum += __builtin_fabs(x[i * *incx]);
	return sum;
}

/* Too short to be patched. */
void dscal_(void)
{
}

#ifdef LIKE_BLIS
const char *bli_info_get_version_str(void)
{
	return "0.9.0";
}
#endif

#if defined IN_CODE
bool is_own(void *function)
{
	return function == (void *)ddot_;
}
#elif defined IN_TABLE
static void *volatile table[] = {(void *)ddot_, (void *)dscal_};

bool is_own(void *function)
{
	return function == table[0] || function == table[1];
}
#else
bool is_own(void *function)
{
	return !function;
}
#endif
