/* Calls the stand-ins whose calling conventions differ from gfortran's or stretch them. */
#include <complex.h>
#include <lapack.h>

#include "support/programs/steps.h"

typedef void hidden_result_dot(void *result, const int *n, const void *x, const int *incx,
			       const void *y, const int *incy);

hidden_result_dot zdotc_, zdotu_, cdotc_;
double sdot_(const int *n, const float *x, const int *incx, const float *y, const int *incy);
int ilaenv_(const int *ispec, const char *name, const char *opts, const int *n1, const int *n2,
	    const int *n3, const int *n4, size_t name_length, size_t opts_length);

static const int one = 1;
static const int two = 2;

static void print_complex_dot(hidden_result_dot *dot)
{
	const double complex x[] = {1 + 2 * I, 3 + 4 * I};
	const double complex y[] = {5 + 6 * I, 7 + 8 * I};
	double complex result;

	dot(&result, &two, x, &one, y, &one);
	printf("%g%+gi\n", creal(result), cimag(result));
}

STEP(intel_result)
{
	print_complex_dot(zdotc_);
}

STEP(unmarked_result)
{
	print_complex_dot(zdotu_);
}

STEP(f2c_results)
{
	const float reals[] = {1.5F, 2};
	const float complex x = 1 + 2 * I;
	const float complex y = 5 + 6 * I;
	float complex result;

	printf("%g\n", sdot_(&two, reals, &one, reals, &one));
	cdotc_(&result, &one, &x, &one, &y, &one);
	printf("%g%+gi\n", crealf(result), cimagf(result));
}

/* Neither string ends in a NUL where its length says that it ends. */
STEP(hidden_lengths)
{
	printf("%d\n", ilaenv_(&one, "DGETRFxxx", "Uxxx", &two, &two, &two, &two, 6, 1));
}

STEP(longest_signature)
{
	int n[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
	int info = 0;

	zuncsd_("A", "B", "C", "D", "E", "F", &n[0], &n[1], &n[2], NULL, &n[3], NULL, &n[4], NULL,
		&n[5], NULL, &n[6], NULL, NULL, &n[7], NULL, &n[8], NULL, &n[9], NULL, &n[10], NULL,
		&n[11], NULL, &n[12], &n[13], &info, 1, 2, 3, 4, 5, 6);
	printf("%d\n", info);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"intel", intel_result},     {"unmarked", unmarked_result},  {"f2c", f2c_results},
		{"lengths", hidden_lengths}, {"longest", longest_signature}, {0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
