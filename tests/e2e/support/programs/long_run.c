/* Makes the calls of a long job, to test summaries: many shapes, and a late failure. */
#include <diagtrace.h>
#include <math.h>

#include "fortran_routines.h"
#include "steps.h"
#include "tagged_dot.h"

static const int one = 1;

/* Each call has a different length. A negative one is legal and costs no work. */
STEP(sizes)
{
	for (int i = number(operand); i > 0; i--)
		tagged_dot(-i);
}

STEP(alphas)
{
	for (int i = number(operand); i > 0; i--) {
		double alpha = i;
		double x = 1;

		dscal_(&one, &alpha, &x, &one);
	}
}

/* Calls from one site, three times each with a factor, a null pointer and a factor again. With n =
 * 0 the library does not read the factor. */
STEP(sometimes_null)
{
	const int none = 0;
	const double two = 2;

	for (volatile int i = 0; i < 9; i++)
		dscal_(&none, i / 3 == 1 ? NULL : &two, NULL, &one);
}

static int solve(double corner, int lda)
{
	const int n = 2;
	double a[] = {1, 2, 2, corner};
	double b[] = {1, 1};
	int pivots[2];
	int info;

	dgesv_(&n, &one, a, &lda, pivots, b, &n, &info);
	return info;
}

STEP(solves)
{
	for (int i = number(operand); i > 0; i--)
		REQUIRE(solve(5, 2) == 0);
}

STEP(named_steps)
{
	for (int i = number(operand); i > 0; i--) {
		char name[32];

		snprintf(name, sizeof name, "step %d", i);
		diagtrace_region_begin(name);
		REQUIRE(solve(5, 2) == 0);
		diagtrace_region_end();
	}
}

static void factor(int n, int lda, double corner)
{
	double *a = calloc((size_t)lda * n + n, sizeof *a);
	int info;

	REQUIRE(a != NULL);
	for (int i = 0; i < n; i++)
		a[(size_t)i * lda + i] = i + 1 < n ? 1 : corner;
	dgetrf_(&n, &n, a, &lda, (int *)&a[(size_t)lda * n], &info);
	free(a);
}

STEP(factorings)
{
	for (int i = number(operand); i > 0; i--)
		factor(8, 8 + i, 1);
}

STEP(factor_nan)
{
	factor(400, 400, NAN);
}

STEP(singular)
{
	REQUIRE(solve(4, 2) == 2);
}

STEP(illegal)
{
	solve(5, 1);
}

STEP(query)
{
	const int asking = -1;
	int n = number(operand);
	double size;
	int info;

	dgeqrf_(&n, &n, &size, &n, &size, &size, &asking, &info);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"sizes", sizes},
		{"alphas", alphas},
		{"sometimes-null", sometimes_null},
		{"solves", solves},
		{"named-steps", named_steps},
		{"factorings", factorings},
		{"factor-nan", factor_nan},
		{"singular", singular},
		{"illegal", illegal},
		{"query", query},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
