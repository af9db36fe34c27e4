/* A plugin whose own BLAS prints nothing, so that only its symbol table shows it. */
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

double square(double x)
{
	const int one = 1;

	return ddot_(&one, &x, &one, &x, &one);
}
