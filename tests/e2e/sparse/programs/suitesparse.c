/* Solves with CHOLMOD, twice, and with UMFPACK. With WIDE, through their 64-bit interfaces. */
#include <stdio.h>
#include <string.h>
#include <suitesparse/cholmod.h>
#include <suitesparse/umfpack.h>

#ifdef WIDE
#define INDEX long
#define CHOL(name) cholmod_l_##name
#define UMF(name) umfpack_dl_##name
#else
#define CHOL(name) cholmod_##name
#define UMF(name) umfpack_di_##name
#endif

#include "laplacian.h"

static void solve_by_cholesky(const struct laplacian *a)
{
	cholmod_common common;
	CHOL(start)(&common);
	common.supernodal = CHOLMOD_SUPERNODAL;
	common.nmethods = 1;
	common.method[0].ordering = CHOLMOD_METIS;
	cholmod_sparse *matrix =
		CHOL(allocate_sparse)(ORDER, ORDER, MOST_ENTRIES, 1, 1, 1, CHOLMOD_REAL, &common);
	memcpy(matrix->p, a->starts, sizeof a->starts);
	memcpy(matrix->i, a->rows, sizeof a->rows);
	memcpy(matrix->x, a->values, sizeof a->values);
	cholmod_dense *b = CHOL(ones)(ORDER, 3, CHOLMOD_REAL, &common);
	cholmod_factor *factor = CHOL(analyze)(matrix, &common);
	CHOL(factorize)(matrix, factor, &common);
	cholmod_dense *x = CHOL(solve)(CHOLMOD_A, factor, b, &common);
	printf("x=%.17g supernodes=%zu\n", *(double *)x->x, factor->nsuper);
	CHOL(free_factor)(&factor, &common);
}

static void solve_by_lu(struct laplacian *a)
{
	void *symbolic = NULL;
	void *numeric = NULL;
	UMF(symbolic)(ORDER, ORDER, a->starts, a->rows, a->values, &symbolic, NULL, NULL);
	UMF(numeric)(a->starts, a->rows, a->values, symbolic, &numeric, NULL, NULL);
	UMF(free_symbolic)(&symbolic);
	UMF(solve)(UMFPACK_A, a->starts, a->rows, a->values, a->x, a->ones, numeric, NULL, NULL);
	printf("x=%.17g\n", a->x[0]);
	UMF(symbolic)(ORDER, 0, a->starts, a->rows, a->values, &symbolic, NULL, NULL);
}

int main(void)
{
	struct laplacian *a = laplacian(4);
	solve_by_cholesky(a);
	solve_by_cholesky(a);
	solve_by_lu(a);
	return 0;
}
