/* A BLAS whose dot product takes at least n milliseconds. */
#include <unistd.h>

double ddot_(const int *n)
{
	return usleep(1000 * *n);
}
