/* Usage: suitesparse cholmod|umfpack. Solves the Laplacian of a cubic grid, and times the solver.
 */
#include <stdio.h>
#include <string.h>
#include <suitesparse/cholmod.h>
#include <suitesparse/umfpack.h>
#include <time.h>

enum {
	SIDE = 32,
	ORDER = SIDE * SIDE * SIDE
};

static cholmod_common common;

static double seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void add_entry(cholmod_triplet *entries, int row, int column, double value)
{
	((int *)entries->i)[entries->nnz] = row;
	((int *)entries->j)[entries->nnz] = column;
	((double *)entries->x)[entries->nnz++] = value;
}

static cholmod_sparse *laplacian(void)
{
	cholmod_triplet *entries =
		cholmod_allocate_triplet(ORDER, ORDER, (size_t)7 * ORDER, 0, CHOLMOD_REAL, &common);
	for (int i = 0; i < ORDER; i++) {
		add_entry(entries, i, i, 6);
		for (int step = 1; step < ORDER; step *= SIDE) {
			if (i / step % SIDE == SIDE - 1)
				continue;
			add_entry(entries, i, i + step, -1);
			add_entry(entries, i + step, i, -1);
		}
	}
	return cholmod_triplet_to_sparse(entries, entries->nnz, &common);
}

/* Both give the solution's first element. */
static double by_cholesky(cholmod_sparse *a, cholmod_dense *b)
{
	a->stype = 1;
	cholmod_factor *factor = cholmod_analyze(a, &common);
	cholmod_factorize(a, factor, &common);
	return *(double *)cholmod_solve(CHOLMOD_A, factor, b, &common)->x;
}

static double by_lu(const cholmod_sparse *a, const cholmod_dense *b)
{
	static double x[ORDER];

	void *symbolic = NULL;
	void *numeric = NULL;
	umfpack_di_symbolic(ORDER, ORDER, a->p, a->i, a->x, &symbolic, NULL, NULL);
	umfpack_di_numeric(a->p, a->i, a->x, symbolic, &numeric, NULL, NULL);
	umfpack_di_solve(UMFPACK_A, a->p, a->i, a->x, x, b->x, numeric, NULL, NULL);
	return x[0];
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	cholmod_start(&common);
	cholmod_sparse *a = laplacian();
	cholmod_dense *b = cholmod_ones(ORDER, 1, CHOLMOD_REAL, &common);
	double start = seconds();
	double x = strcmp(argv[1], "cholmod") == 0 ? by_cholesky(a, b) : by_lu(a, b);
	printf("seconds %.6f\nresult %.17g\n", seconds() - start, x);
	return 0;
}
