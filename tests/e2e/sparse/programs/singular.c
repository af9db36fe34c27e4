/* Gives a diagonal matrix with one bad element to the solver that its argument names. */
#include <stdio.h>
#include <string.h>
#include <suitesparse/cholmod.h>
#include <suitesparse/umfpack.h>

#define ORDER 30
#define BAD 7

/* The second factorisation is of a sound matrix. */
static void factor_twice(cholmod_sparse *a, cholmod_common *common)
{
	cholmod_factor *factor = cholmod_analyze(a, common);
	for (int element = -1; element < 2; element += 2) {
		((double *)a->x)[BAD] = element;
		cholmod_factorize(a, factor, common);
		printf("indefinite=%d minor=%zu\n", common->status == CHOLMOD_NOT_POSDEF,
		       factor->minor);
	}
}

static void solve_by_lu(cholmod_sparse *a)
{
	void *symbolic = NULL;
	void *numeric = NULL;
	double x[ORDER];
	const double b[ORDER] = {1};
	((double *)a->x)[BAD] = 0;
	umfpack_di_symbolic(ORDER, ORDER, a->p, a->i, a->x, &symbolic, NULL, NULL);
	int status = umfpack_di_numeric(a->p, a->i, a->x, symbolic, &numeric, NULL, NULL);
	printf("singular=%d object=%p\n", status == UMFPACK_WARNING_singular_matrix, numeric);
	umfpack_di_solve(UMFPACK_A, a->p, a->i, a->x, x, b, numeric, NULL, NULL);
}

int main(int argc, char **argv)
{
	const char *solver = argc > 1 ? argv[1] : "";
	cholmod_common common;
	cholmod_start(&common);
	common.print = 0;
	common.final_ll = 1;
	common.supernodal =
		strcmp(solver, "supernodal") == 0 ? CHOLMOD_SUPERNODAL : CHOLMOD_SIMPLICIAL;
	cholmod_sparse *a = cholmod_speye(ORDER, ORDER, CHOLMOD_REAL, &common);
	a->stype = 1;
	if (strcmp(solver, "umfpack") == 0)
		solve_by_lu(a);
	else if (strcmp(solver, "no-factor") == 0)
		return cholmod_solve(CHOLMOD_A, NULL, NULL, &common) != NULL;
	else
		factor_twice(a, &common);
	return 0;
}
