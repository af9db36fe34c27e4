/* Wasteful ways to use a matrix, and sound ways that look like them. */
#include "../../support/programs/guard_page.h"

#include <cblas.h>
#include <complex.h>
#include <lapacke.h>
#include <math.h>
#include <signal.h>

#define N 200
#define LD (N + 3)
#define ROUNDS 60
#define VECTORS 5000

static double a[N * N];
static double work[LD * N];
static double b[N * N];
static double vectors[VECTORS + 1][N];
static double y[N];
static int pivots[N];

static void fill(double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] = drand48();
}

/* Either triangle of it is that of a positive definite matrix. */
static void new_matrix(void)
{
	fill(a, (size_t)N * N);
	for (int i = 0; i < N; i++)
		a[i * N + i] += N;
}

static void solve(int right_sides)
{
	int n = N;
	int info;

	memcpy(work, a, sizeof a);
	LAPACK_dgesv(&n, &right_sides, work, &n, pivots, b, &n, &info);
	REQUIRE(info == 0);
}

STEP(same)
{
	for (int i = 0; i < ROUNDS; i++) {
		fill(b, N);
		solve(1);
	}
}

STEP(different)
{
	for (int i = 0; i < ROUNDS; i++) {
		new_matrix();
		solve(1);
	}
}

STEP(one_element)
{
	for (int i = 0; i < ROUNDS; i++) {
		a[number(operand)] = nextafter(a[number(operand)], 0);
		solve(1);
	}
}

STEP(alternating)
{
	for (int i = 0; i < 2 * ROUNDS; i++) {
		a[0] = N + i % 3;
		solve(1);
	}
}

STEP(small)
{
	for (int i = 0; i < 200000; i++) {
		double matrix[] = {4, 1, 1, 1, 5, 1, 1, 1, 6 + i % 2};
		double x[] = {i, 1, 2};

		LAPACKE_dgesv_work(LAPACK_COL_MAJOR, 3, 1, matrix, 3, pivots, x, 3);
	}
}

/* The padding and one triangle change every time. Only the lower one is read. */
STEP(triangle)
{
	bool keeps_lower = strcmp(operand, "lower") == 0;

	for (int round = 0; round < 2 * ROUNDS; round++) {
		for (int i = 0; i < N; i++)
			for (int j = 0; j < LD; j++)
				work[i * LD + j] = j < N && (keeps_lower ? j <= i : j >= i)
							   ? a[i * N + j]
							   : round * 1e-3;
		REQUIRE(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', N, work, LD) == 0);
	}
}

STEP(complex_qr)
{
	static float complex matrix[N * N / 2];
	float complex tau[N];

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < N * N / 2; i++)
			matrix[i] = (float)a[i] + I;
		REQUIRE(LAPACKE_cgeqrf(LAPACK_COL_MAJOR, N, N / 2, matrix, N, tau) == 0);
	}
}

static void multiply(const double *matrix, const double *x, double *result)
{
	cblas_dgemv(CblasColMajor, CblasNoTrans, N, N, 1, matrix, N, x, 1, 0, result, 1);
}

/* Multiplies each inverse so many times. */
STEP(inverse)
{
	for (int round = 0; round < 5; round++) {
		new_matrix();
		LAPACKE_dgetrf(LAPACK_COL_MAJOR, N, N, a, N, pivots);
		LAPACKE_dgetri(LAPACK_COL_MAJOR, N, a, N, pivots);
		for (int i = 0; i < number(operand); i++)
			multiply(a, vectors[0], y);
	}
}

/* The right side is the identity, with this number below its diagonal. */
STEP(square_solve)
{
	for (int round = 0; round < 5; round++) {
		new_matrix();
		for (int i = 0; i < N * N; i++)
			b[i] = i % (N + 1) == 0 ? 1 : i % (N + 1) == 1 ? number(operand) : 0;
		solve(N);
		for (int i = 0; i < N * N; i++)
			work[i] = b[i % N * N + i / N];
		cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, N, N, 1, vectors[0], N,
			    work, N, 0, b, N);
	}
}

STEP(independent)
{
	for (int i = 0; i < VECTORS; i++)
		multiply(a, vectors[i], y);
}

STEP(changing_matrix)
{
	for (int i = 0; i < VECTORS; i++) {
		a[N + 7] += 1e-9;
		multiply(a, vectors[i], y);
	}
}

/* One element of a vector comes from the product so many calls before. The second pass finds the
 * vectors of the first in place. */
STEP(recurrence)
{
	int lag = number(operand);

	for (int pass = 0; pass < 2; pass++) {
		for (int i = 0; i + lag <= VECTORS; i++) {
			multiply(a, vectors[i], y);
			vectors[i + lag][N / 3] = sin(y[0]);
		}
	}
}

STEP(power_iteration)
{
	for (int i = 0; i < VECTORS; i++) {
		multiply(a, vectors[0], y);
		for (int j = 0; j < N; j++)
			vectors[0][j] = y[j] / y[0];
	}
}

/* Each of these calls returns without reading all that its arguments describe. */
STEP(unreadable)
{
	double *last = room_before_guard_page(sizeof(double[N][N]));
	int n = N;
	int huge = 1 << 27;
	int info;

	memcpy(last, a, sizeof a);
	for (int i = 0; i < ROUNDS; i++) {
		solve(1);
		cblas_dgemv(CblasColMajor, CblasNoTrans, N, N, 0, last + N, N, NULL, 1, 1, y, 1);
		cblas_dgemv(CblasColMajor, CblasNoTrans, huge, huge, 0, a, huge, a, 1, 1, y, 1);
	}
	for (int i = 0; i < N; i++)
		multiply(a, last + (size_t)i * N, y);

	/* A page that no sampled element lies on is missing, and the first pivot fails. */
	char *page = (char *)((size_t)(last + (size_t)N * 9) / getpagesize() * getpagesize());
	last[0] = -1;
	REQUIRE(mprotect(page, getpagesize(), PROT_NONE) == 0);
	for (int i = 0; i < 20000; i++)
		LAPACK_dpotrf("L", &n, last, &n, &info);
	printf("%d\n", info);
}

STEP(killed)
{
	raise(SIGKILL);
}

int main(int argc, char **argv)
{
	(void)argc;
	new_matrix();
	fill(vectors[0], sizeof vectors / sizeof(double));
	return take_steps((const struct step[]){{"same", same},
						{"different", different},
						{"one_element", one_element},
						{"alternating", alternating},
						{"small", small},
						{"triangle", triangle},
						{"complex_qr", complex_qr},
						{"inverse", inverse},
						{"square_solve", square_solve},
						{"independent", independent},
						{"changing_matrix", changing_matrix},
						{"recurrence", recurrence},
						{"power_iteration", power_iteration},
						{"unreadable", unreadable},
						{"killed", killed},
						{0}},
			  argv);
}
