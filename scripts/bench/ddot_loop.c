/* Prints the CPU time in nanoseconds of one ddot so short that a tracer's cost is all that shows.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * now.tv_sec + now.tv_nsec;
}

int main(int argc, char **argv)
{
	const double x[] = {1, 2, 3, 4};
	const int n = 4, one = 1;
	long calls = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	if (calls < 2) {
		fputs("usage: ddot_loop CALLS\n", stderr);
		return 2;
	}

	/* The first call binds the symbol and opens the trace, which is no cost per call. */
	double sum = ddot_(&n, x, &one, x, &one);
	double start = cpu_ns();
	for (long i = 1; i < calls; i++)
		sum += ddot_(&n, x, &one, x, &one);
	printf("%.3f\n", (cpu_ns() - start) / (calls - 1));
	return sum == 30.0 * calls ? EXIT_SUCCESS : EXIT_FAILURE;
}
