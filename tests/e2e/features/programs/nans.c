/* Calls that make a NaN or Inf, are handed one, or only have one near by. */
#include <cblas.h>
#include <errno.h>
#include <fenv.h>
#include <lapacke.h>
#include <math.h>
#include <zlib.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

static const int one = 1;
static const int two = 2;

/* The reference xerbla would end the program. */
void xerbla_(const char *name, const int *position, size_t length)
{
	printf("%.*s rejects %d\n", (int)length, name, *position);
}

static void gemm(const char *transa, int m, double alpha, const double *a, int lda, const double *b,
		 double *c, int ldc)
{
	dgemm_(transa, "N", &m, &two, &two, &alpha, a, &lda, b, &two, &(double){0}, c, &ldc, 1, 1);
}

STEP(singular)
{
	double a[] = {1, 2, 0, 0};
	double b[] = {1, 3};
	int pivots[2];
	int info;
	LAPACK_dgetrf(&two, &two, a, &two, pivots, &info);
	LAPACK_dgetrs("N", &two, &one, a, &two, pivots, b, &two, &info);
	printf("%08lx", crc32(0, (const void *)b, sizeof b));
	cblas_ddot(2, a, 1, b, 1);
}

STEP(rotate)
{
	cblas_drotm(1, (double[]){1e200}, 1, (double[]){1}, 1, (double[]){0, NAN, 1e200, 1, NAN});
}

STEP(overflow)
{
	const double a[] = {1, 1, 1, 1e200};
	const float large[] = {1, 1e30F};
	double c[4];
	gemm("N", 2, 1, a, 2, a, c, 2);
	gemm("N", 2, NAN, a, 2, a, c, 2);
	cblas_sdot(2, large, 1, large, 1);
	cblas_zdotu_sub(2, a, 1, a, 1, c);
	rotate("");
}

/* NaNs that end where an unreadable page begins. */
static double *before_guard(size_t count)
{
	size_t size = count * sizeof(double);

	return memset(room_before_guard_page(size), 0xff, size);
}

STEP(guarded)
{
	double *a = before_guard(7);
	double *b = before_guard(4);
	double *c = before_guard(7);
	a[0] = a[1] = a[5] = a[6] = b[0] = b[1] = b[2] = b[3] = 1;
	gemm("X", 2, 1, a, 5, b, c, 5);
	gemm("N", 100, 1, a, 5, b, c, 100);
	gemm("N", 100, 1, a, 100, b, c, 5);
	gemm("N", -1, 1, a, 5, b, c, 5);
	cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 0, 1, a, 5, b, 1, 0, c, 1);
	gemm("N", 2, 0, before_guard(0), 5, b, c, 5);
	gemm("N", 2, 1, a, 5, b, c, 5);
	cblas_dasum(2, a, 6);
	cblas_dasum(100, a, -6);
}

STEP(unwritten)
{
	double *garbage = before_guard(400);
	double *work = garbage + 100;
	double a[] = {2, 1, 1, 3};
	int info;
	LAPACK_dsyev("V", "U", &two, garbage, &two, garbage, work, &(int){-1}, &info);
	LAPACK_dsyev("V", "U", &two, a, &two, garbage, work, &one, &info);
	LAPACK_dgesvd("N", "N", &two, &two, a, &two, garbage, garbage + 10, &two, garbage + 20,
		      &two, work, &(int){300}, &info);
	LAPACK_dsygv(&one, "V", "U", &two, (double[]){1, 0, 0, 1}, &two, (double[]){-1, 0, 0, 1},
		     &two, garbage + 30, work, &(int){300}, &info);
}

/* Even comparing a signalling NaN would raise an exception. */
STEP(signalling)
{
	const double x[] = {__builtin_nans("")};
	double y[1];
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_INVALID);
	errno = EDOM;
	cblas_dcopy(1, x, 1, y, 1);
	printf("%d %d\n", errno == EDOM, fetestexcept(FE_ALL_EXCEPT));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"singular", singular},
		{"overflow", overflow},
		{"guarded", guarded},
		{"rotate", rotate},
		{"unwritten", unwritten},
		{"signalling", signalling},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
