/* Calls tests/standins/threaded_lapack.c. An operand is a way to share work and a thread count. */
#include <diagtrace.h>

#include "steps.h"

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
		{"solve", solve},
		{"side-by-side", solve_side_by_side},
		{"begin", begin_region},
		{"end", end_region},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
