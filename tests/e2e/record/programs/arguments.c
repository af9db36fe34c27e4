/* Calls the reference libraries from C, with small problems whose answers are known. */
#include <cblas-netlib.h>
#include <complex.h>
#include <lapacke.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

#define INT(value) (&(int){value})

void cscal_(const int *n, const float complex *alpha, float complex *x, const int *incx);
void drotg_(double *a, double *b, double *c, double *s);
float sdot_(const int *n, const float *x, const int *incx, const float *y, const int *incy);
int idamax_(const int *n, const double *x, const int *incx);
float complex cdotu_(const int *n, const float complex *x, const int *incx, const float complex *y,
		     const int *incy);
double complex zdotc_(const int *n, const double complex *x, const int *incx,
		      const double complex *y, const int *incy);

static const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const double complex zx[] = {1 + 2 * I, 3 + 4 * I};
static const double complex zy[] = {5 + 6 * I, 7 + 8 * I};

/* A test looks for this name at the call site. */
void multiply(void)
{
	double c[32] = {0};

	dgemm_("n", "transpose", INT(2), INT(3), INT(4), &(double){0.1}, ones, INT(5), ones, INT(6),
	       &(double){-2.5}, c, INT(7), 1, 9);
	printf("%g\n", c[0]);
}

STEP(blas_inputs)
{
	float complex x = 1;

	multiply();
	cscal_(INT(1), &(float complex){1.5F - 2 * I}, &x, INT(1));
	sscal_(INT(2), &(float){0.25F}, (float *)&x, INT(1));
	printf("%g%+gi\n", crealf(x), cimagf(x));
}

STEP(blas_results)
{
	const float x[] = {1.5F, 2};
	float complex cdot = cdotu_(INT(1), &(float complex){1 + 2 * I}, INT(1),
				    &(float complex){5 + 6 * I}, INT(1));
	double complex zdot = zdotc_(INT(2), zx, INT(1), zy, INT(1));

	printf("%g%+gi %g%+gi\n", crealf(cdot), cimagf(cdot), creal(zdot), cimag(zdot));
	printf("%g\n", sdot_(INT(2), x, INT(-1), x, INT(-1)));
	printf("%d\n", idamax_(INT(3), (double[]){1, -9, 4}, INT(1)));
}

STEP(rotation)
{
	double a = 3, b = 4, c = 0, s = 0;

	drotg_(&a, &b, &c, &s);
	printf("%g %g %g\n", a, c, s);
}

STEP(changing_alpha)
{
	const double alphas[] = {2, 2, -0.5, 1e300, 5e-324, 0, 2};

	for (int i = 0; i < 7; i++)
		dscal_(INT(i % 2 ? -2147483647 - 1 : 2147483647), &alphas[i], NULL, INT(0));
}

STEP(cblas)
{
	double c[32] = {0};
	double complex y[] = {0, 0};

	cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 2, 3, 4, 0.5, ones, 5, ones, 6, -1, c,
		    7);
	cblas_zaxpy(2, &(double complex){2 - I}, zx, 1, y, 1);
	printf("%g %g%+gi\n", c[0], creal(y[0]), cimag(y[0]));
	printf("%g\n", cblas_sdsdot(1, 0.5F, &(float){2}, 1, &(float){3}, 1));
}

STEP(lapack_outputs)
{
	double triangle[] = {1, 0, 2, 0};
	double right_side[] = {1, 1};
	double work = 0;
	int info = 99;

	LAPACK_dtrtrs("u", "N", "N", INT(2), INT(1), triangle, INT(2), right_side, INT(2), &info);
	printf("%d\n", info);
	LAPACK_dgeqrf(INT(2), INT(2), triangle, INT(2), right_side, &work, INT(-1), &info);
	printf("%d\n", info);
	printf("%g\n", LAPACK_dlange("1", INT(2), INT(2), triangle, INT(2), &work));
}

STEP(illegal_argument)
{
	int info = 0;

	LAPACK_dgetrf(INT(2), INT(2), NULL, INT(1), NULL, &info);
}

STEP(solve)
{
	double a[] = {4, 2, 1, 3};
	double b[] = {6, 8};
	int pivots[2];
	int info;

	LAPACK_dgesv(INT(2), INT(1), a, INT(2), pivots, b, INT(2), &info);
	printf("%g %g\n", b[0], b[1]);
}

/* One call of each family, whose nesting has not changed in many releases. */
STEP(families)
{
	double b = 6;

	LAPACKE_dtrtrs_work(LAPACK_COL_MAJOR, 'U', 'N', 'N', 1, 1, &(double){2}, 1, &b, 1);
	cblas_dscal(1, 2, &b, 1);
	printf("%g\n", b);
}

STEP(lapacke_result)
{
	double b = 6;

	printf("%d\n",
	       LAPACKE_dtrtrs_work(LAPACK_COL_MAJOR, 'l', 'T', 'N', 1, 1, &(double){0}, 1, &b, 1));
}

/* A complex value is passed as a struct is: in two registers, or packed into one. */
STEP(complex_by_value)
{
	double complex z[4];
	float complex c[4];

	LAPACKE_zlaset_work(LAPACK_COL_MAJOR, 'A', 2, 2, 1 + 2 * I, 3 + 4 * I, z, 2);
	LAPACKE_claset_work(LAPACK_COL_MAJOR, 'A', 2, 2, 5 + 6 * I, 7 + 8 * I, c, 2);
	for (int i = 0; i < 2; i++)
		printf("%g%+gi %g%+gi\n", creal(z[i]), cimag(z[i]), crealf(c[i]), cimagf(c[i]));
}

STEP(page_edges)
{
	const char *letter = before_guard_page("N", 1);
	const int *one = before_guard_page(INT(1), sizeof(int));
	const double *two = before_guard_page(&(double){2}, sizeof(double));
	double c = 1;
	float x = 1;

	dgemm_(letter, letter, one, one, one, two, two, one, two, one, two, &c, one, 1, 1);
	sscal_(one, before_guard_page(&(float){3}, sizeof(float)), &x, one);
	printf("%g %g\n", c, x);
}

/* The library returns before it looks at alpha. */
STEP(null_scalar)
{
	dscal_(INT(0), NULL, NULL, INT(1));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"inputs", blas_inputs},
		{"results", blas_results},
		{"rotation", rotation},
		{"changing-alpha", changing_alpha},
		{"cblas", cblas},
		{"outputs", lapack_outputs},
		{"illegal", illegal_argument},
		{"solve", solve},
		{"families", families},
		{"lapacke-result", lapacke_result},
		{"complex-by-value", complex_by_value},
		{"page-edges", page_edges},
		{"null-scalar", null_scalar},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
