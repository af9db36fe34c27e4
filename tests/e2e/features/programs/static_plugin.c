/* A plugin that carries its own BLAS and exports none of it. */
#include <stdio.h>

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
	    const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
	    const double *beta, double *c, const int *ldc);

/* The xerbla in libblas.a is not position-independent. This one has the same message. */
__attribute__((visibility("hidden"))) void xerbla_(const char *name, const int *info)
{
	fprintf(stderr, " ** On entry to %.6s parameter number %2d had an illegal value\n", name,
		*info);
}

double square(double x)
{
	const int one = 1;
	const double alpha = 1;
	const double beta = 0;
	double result;

	dgemm_("N", "N", &one, &one, &one, &alpha, &x, &one, &x, &one, &beta, &result, &one);
	return result;
}
