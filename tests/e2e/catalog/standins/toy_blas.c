/* The BLAS of data/blas-toy.def. */
#include <unistd.h>

const char *toyblas_version(void)
{
	return "Toy BLAS release 4.5.6 for tests";
}

int toyblas_threads(void)
{
	return 5000;
}

double dasum_(const int *n, const double *x, const int *incx)
{
	(void)n, (void)incx;
	usleep(20000); /* enough for advice on its threads */
	return *x;
}
