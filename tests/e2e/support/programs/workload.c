/* Calls for the analyzer to describe. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fortran_routines.h"
#include "inside_dgemv.h"
#include "steps.h"

#define LARGEST 200

static const int one = 1;
static double a[LARGEST * LARGEST];
static double b[LARGEST * LARGEST];
static double c[LARGEST * LARGEST];

static int fill_matrix(const char *operand)
{
	int n = number(operand);

	REQUIRE(n <= LARGEST);
	for (int i = 0; i < n * n; i++)
		a[i] = i % (n + 1) ? 1 : n + 1;
	return n;
}

static void call_ddot(int n)
{
	ddot_(&n, a, &one, b, &one);
}

STEP(dot)
{
	call_ddot(number(operand));
}

STEP(dots)
{
	for (int i = number(operand); i > 0; i--)
		call_ddot(1 + i % 7);
}

STEP(multiply)
{
	const int m = 64;
	const int n = 32;
	const int k = 16;
	const double alpha = 0.1;
	const double beta = 0;

	for (int i = number(operand); i > 0; i--)
		dgemm_("N", "t", &m, &n, &k, &alpha, a, &m, b, &n, &beta, c, &m, 1, 1);
}

STEP(solve)
{
	int n = fill_matrix(operand);
	int pivots[LARGEST];
	int info;

	dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
	REQUIRE(info == 0);
}

STEP(factor_after_query)
{
	int n = fill_matrix(operand);
	int lwork = -1;
	int info;

	dgeqrf_(&n, &n, a, &n, b, c, &lwork, &info);
	lwork = 1000;
	dgeqrf_(&n, &n, a, &n, b, c, &lwork, &info);
}

static void *dot_and_end(void *operand)
{
	dot(operand);
	return NULL;
}

STEP(dot_on_thread)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, dot_and_end, (void *)operand) == 0 &&
		pthread_join(thread, NULL) == 0);
}

STEP(dot_in_child)
{
	pid_t child = fork();

	if (child == 0) {
		dot(operand);
		exit(0);
	}
	REQUIRE(waitpid(child, NULL, 0) == child);
}

static void die(void)
{
	raise(SIGKILL);
}

STEP(die_inside_call)
{
	inside_dgemv(die);
}

STEP(end_with_status)
{
	exit(number(operand));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"dot", dot},
		{"dots", dots},
		{"multiply", multiply},
		{"solve", solve},
		{"qr", factor_after_query},
		{"thread-dot", dot_on_thread},
		{"child-dot", dot_in_child},
		{"die-inside", die_inside_call},
		{"exit", end_with_status},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
