/* Mistakes for `diag-analyze check` to find. */
#include <lapacke.h>
#include <pthread.h>

#include "fortran_routines.h"
#include "steps.h"

#define ORDER 400

static const int one = 1;
static double a[ORDER * ORDER];
static double c[ORDER * ORDER];

static void multiply(int n, int ldb)
{
	const double alpha = 1;
	const double beta = 0;

	dgemm_("N", "N", &n, &n, &n, &alpha, a, &n, a, &ldb, &beta, c, &n, 1, 1);
}

STEP(multiply_with_ldb)
{
	multiply(2, number(operand));
}

static void *multiply_and_end(void *operand)
{
	multiply_with_ldb(operand);
	return NULL;
}

static void on_thread(void *(*work)(void *), const char *operand)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, work, (void *)operand) == 0 &&
		pthread_join(thread, NULL) == 0);
}

STEP(multiply_on_thread)
{
	on_thread(multiply_and_end, operand);
}

STEP(work_hard)
{
	int pivots[ORDER];

	multiply(ORDER, ORDER);
	for (int i = 0; i < ORDER; i++)
		c[i * ORDER + i] = 1;
	REQUIRE(LAPACKE_dgetrf(LAPACK_COL_MAJOR, ORDER, ORDER, c, ORDER, pivots) == 0);
}

STEP(solve_singular_with_lda)
{
	double singular[] = {1, 2, 2, 4, 0, 0};
	double b[] = {1, 1};
	int pivots[2];

	LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, singular, number(operand), pivots, b, 2);
}

static void *solve_and_end(void *operand)
{
	solve_singular_with_lda(operand);
	return NULL;
}

STEP(solve_on_thread)
{
	on_thread(solve_and_end, operand);
}

STEP(solve_with_indefinite_b)
{
	double identity[] = {1, 0, 0, 1};
	double indefinite[] = {1, 0, 0, -1};
	double values[2];

	LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'N', 'U', 2, identity, 2, indefinite, 2, values);
}

/* The mixed-precision solver falls back on doubles when its conversion overflows. */
STEP(recover)
{
	double huge = 1e300;
	double b = 1e300;
	double x;
	int pivot;
	int iterations;

	REQUIRE(LAPACKE_dsgesv(LAPACK_COL_MAJOR, 1, 1, &huge, 1, &pivot, &b, 1, &x, 1,
			       &iterations) == 0);
	REQUIRE(iterations == -2);
}

STEP(scale)
{
	const double alpha = 1e200;
	double x = strtod(operand, NULL);

	dscal_(&one, &alpha, &x, &one);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"ldb", multiply_with_ldb},
		{"thread-ldb", multiply_on_thread},
		{"heavy", work_hard},
		{"singular-lda", solve_singular_with_lda},
		{"thread-lda", solve_on_thread},
		{"indefinite", solve_with_indefinite_b},
		{"recover", recover},
		{"scale", scale},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
