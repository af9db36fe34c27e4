/* Somebody else's wrapper, of the textbook kind. It adds 100 to show that it ran. */
#include <dlfcn.h>

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	__typeof__(ddot_) *next = (__typeof__(ddot_) *)dlsym(RTLD_NEXT, "ddot_");

	return 100 + next(n, x, incx, y, incy);
}
