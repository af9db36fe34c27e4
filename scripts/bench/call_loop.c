/* Prints the CPU time in nanoseconds of one BLAS call so short that a tracer's cost is all that
 * shows; with several threads, the mean over them. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_THREADS 64
#define NESTED_CALLS 1000

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);
void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
	    const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
	    const double *beta, double *c, const int *ldc, size_t transa_length,
	    size_t transb_length);
void dgebak_(const char *job, const char *side, const int *n, const int *ilo, const int *ihi,
	     const double *scale, const int *m, double *v, const int *ldv, int *info,
	     size_t job_length, size_t side_length);

static const double x[] = {1, 2, 3, 4};
static const int one = 1;

static void repeat_ddot(long calls)
{
	const int n = 4;

	for (long i = 0; i < calls; i++)
		ddot_(&n, x, &one, x, &one);
}

/* The length and the result differ from one call to the next. */
static void vary_ddot(long calls)
{
	for (long i = 0; i < calls; i++) {
		int n = 1 + (int)(i % 4);

		ddot_(&n, x, &one, x, &one);
	}
}

/* The product is empty, or its own time would drown the tracer's. */
static void repeat_dgemm(long calls)
{
	const int zero = 0;
	double c;

	for (long i = 0; i < calls; i++)
		dgemm_("N", "T", &zero, &one, &one, &x[0], x, &one, x, &one, &x[1], &c, &one, 1, 1);
}

/* dgebak does nothing but call dscal on each row. */
static void nest_dscal(long calls)
{
	double scale[NESTED_CALLS], v[NESTED_CALLS];
	int info;

	for (int i = 0; i < NESTED_CALLS; i++)
		scale[i] = v[i] = -1;
	for (; calls > 0; calls -= NESTED_CALLS) {
		int n = calls < NESTED_CALLS ? (int)calls : NESTED_CALLS;

		dgebak_("S", "R", &n, &one, &n, scale, &one, v, &n, &info, 1, 1);
	}
}

static void (*loop)(long calls);
static long calls;
static pthread_barrier_t all_ready;

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * now.tv_sec + now.tv_nsec;
}

/* The first call binds the symbol and opens the trace, which is no cost per call. */
static void *time_loop(void *ns)
{
	loop(1);
	pthread_barrier_wait(&all_ready);

	double start = cpu_ns();

	loop(calls - 1);
	*(double *)ns = (cpu_ns() - start) / (calls - 1);
	return NULL;
}

int main(int argc, char **argv)
{
	long threads = argc == 4 ? strtol(argv[3], NULL, 10) : 0;

	if (threads < 1 || threads > MOST_THREADS || (calls = strtol(argv[2], NULL, 10)) < 2) {
		fputs("usage: call_loop ddot|varied|dgemm|nested CALLS THREADS\n", stderr);
		return 2;
	}
	loop = strcmp(argv[1], "dgemm") == 0	? repeat_dgemm
	       : strcmp(argv[1], "varied") == 0 ? vary_ddot
	       : strcmp(argv[1], "nested") == 0 ? nest_dscal
						: repeat_ddot;

	pthread_t others[MOST_THREADS];
	double ns[MOST_THREADS];

	pthread_barrier_init(&all_ready, NULL, threads);
	for (long i = 1; i < threads; i++)
		if (pthread_create(&others[i], NULL, time_loop, &ns[i]) != 0)
			return EXIT_FAILURE;
	time_loop(&ns[0]);
	for (long i = 1; i < threads; i++) {
		pthread_join(others[i], NULL);
		ns[0] += ns[i];
	}
	printf("%.3f\n", ns[0] / threads);
	return EXIT_SUCCESS;
}
