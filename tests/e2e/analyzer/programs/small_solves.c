/* small_solves THREADS SOLVES [kill]: writes megabytes of nested calls in a moment. Each thread
 * solves small systems inside one region, and some of them are singular. */
#include <diagtrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define LARGEST 12
#define MOST_THREADS 8

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
	    const int *ldb, int *info);

static void *solve_many(void *count)
{
	const int one = 1;

	diagtrace_region_begin("solving");
	for (long i = 0; i < *(long *)count; i++) {
		int n = 2 + (int)(i % (LARGEST - 1));
		double a[LARGEST * LARGEST];
		double b[LARGEST] = {1};
		int pivots[LARGEST];
		int info;

		for (int j = 0; j < n * n; j++)
			a[j] = j % (n + 1) || i % 1000 == 999 ? 1 : (double)(n + i % 50);
		dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
	}
	diagtrace_region_end();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	long thread_count = strtol(argv[1], NULL, 10);
	long count = strtol(argv[2], NULL, 10);

	for (long i = 0; i < thread_count; i++)
		if (pthread_create(&threads[i], NULL, solve_many, &count) != 0)
			return 1;
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	if (argc > 3)
		raise(SIGKILL);
	return 0;
}
