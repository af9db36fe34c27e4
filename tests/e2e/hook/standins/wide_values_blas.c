/* Functions with the BLAS's names whose values use every register, or memory, that the calling
 * convention has for results. */
#include "hook/programs/wide_values.h"

struct four_reals dnrm2_(const int *n, const double *x, const int *incx)
{
	return (struct four_reals){{*n / 3.0L, *x / 3.0L, *incx / 3.0L, 4 / 3.0L}};
}

struct two_words dasum_(const int *n, const double *x, const int *incx)
{
	return (struct two_words){{*n, (long)*x * *incx}};
}

struct five_words dzasum_(const int *n, const double *x, const int *incx)
{
	return (struct five_words){{*n, (long)*x, *incx, 4, 5}};
}

int cblas_dscal(int n, widest_real a, widest_real b, widest_real c, widest_real d, widest_real e,
		widest_real f, widest_real g, widest_real h)
{
	const widest_real all[] = {a, b, c, d, e, f, g, h};
	int intact = 0;

	for (int i = 0; i < n; i++)
		intact += all[i] == (widest_real)(3 * i + 1) / 3;
	return intact;
}
