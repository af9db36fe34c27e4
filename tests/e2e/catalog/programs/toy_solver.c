/* Calls LAPACK from beneath a solver: a Cholesky factorization that fails, and a product with a NaN
 * in its third element. */
#include <math.h>

void toy_solve(void (*step)(void));
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, long length);
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static void step(void)
{
	const int one = 1;
	const int two = 2;
	const int three = 3;
	const double x[] = {1, 2, NAN};
	double indefinite[] = {1, 2, 2, 1};
	int info;

	dpotrf_("U", &two, indefinite, &two, &info, 1);
	for (int i = 0; i < 5000; i++)
		ddot_(&two, x, &one, x, &one);
	ddot_(&three, x, &one, x, &one);
}

int main(void)
{
	toy_solve(step);
	return 0;
}
