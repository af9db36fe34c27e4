/* Calls standins/threaded_lapack.c. A step's operand is a way to share work and a thread count. */
#include <diagtrace.h>
#include <pthread.h>

#include "support/programs/steps.h"

#define PIECES 12

void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
	    const int *ldb, int *info);

static void solve_with(const char *way, int threads)
{
	const int pieces = PIECES;
	const int one = 1;
	double a;
	double b;
	int info;

	dposv_(way, &pieces, &one, &a, &threads, &b, &one, &info);
}

STEP(solve)
{
	solve_with(operand, number(operand + 1));
}

/* These threads are the program's, though OpenMP makes them. */
STEP(solve_side_by_side)
{
#pragma omp parallel num_threads(number(operand))
	solve_with("O", 1);
}

void dscal_(const int *n, const double *alpha, double *x, const int *incx);

static void *scale_for_ever(void *unused)
{
	const int one = 1;
	double x = 1;

	for (;;)
		dscal_(&one, &x, &x, &one);
	return unused;
}

/* Another thread of the program is nearly always inside an unrelated call of the same library. */
STEP(keep_busy)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, scale_for_ever, NULL) == 0);
}

STEP(begin_region)
{
	diagtrace_region_begin(operand);
}

STEP(end_region)
{
	diagtrace_region_end();
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"solve", solve},	  {"side-by-side", solve_side_by_side},
		{"keep-busy", keep_busy}, {"begin", begin_region},
		{"end", end_region},	  {0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
