/* A ddot that uses n KiB of stack, and a dasum that waits for ever. */
#include <unistd.h>

// NOLINTNEXTLINE(misc-no-recursion)
static __attribute__((noinline)) double descend(int kibibytes, const double *x)
{
	volatile double frame[1024 / sizeof(double)];

	frame[0] = kibibytes > 0 ? 0 : *x;
	return (kibibytes > 0 ? descend(kibibytes - 1, x) : 0) + frame[0];
}

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	(void)incx;
	(void)y;
	(void)incy;
	return descend(*n, x);
}

/* It first writes a byte to the descriptor n. */
double dasum_(const int *n, const double *x, const int *incx)
{
	(void)incx;
	while (write(*n, "", 1) == 1)
		pause();
	return *x;
}
