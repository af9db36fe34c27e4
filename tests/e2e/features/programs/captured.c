/* Calls whose operands are worth saving. Each prints its status, and the CRC-32 of its outputs. */
#include <cblas.h>
#include <errno.h>
#include <fenv.h>
#include <lapacke.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

static unsigned long crc;

static void sum(const void *bytes, size_t size)
{
	crc = crc32(crc, bytes, (unsigned)size);
}

static void report(int info)
{
	printf("info=%d checksum=%08lx\n", info, crc);
	crc = 0;
}

static void fill(double *array, size_t count)
{
	static int position;

	for (size_t i = 0; i < count; i++, position++)
		array[i] = sin(1.0 + position * 0.37 * position);
}

/* Each array starts 24 bytes past a multiple of 64, an alignment that a replay must reproduce. */
static double *random_array(size_t count)
{
	static _Alignas(64) double pool[1 << 16];
	static size_t used = 3;

	double *array = pool + used;
	used += (count + 7) / 8 * 8;
	fill(array, count);
	return array;
}

static void svd(int m, int n, int lwork)
{
	static double work[1 << 16];
	static int iwork[1024];
	double *a = random_array((size_t)m * n);
	double *s = random_array(n);
	double *u = random_array((size_t)m * n);
	double *vt = random_array((size_t)n * n);
	int info;
	LAPACK_dgesdd("S", &m, &n, a, &m, s, u, &m, vt, &n, work, &lwork, iwork, &info);
	sum(a, sizeof *a * m * n);
	sum(s, sizeof *s * n);
	sum(u, sizeof *u * m * n);
	sum(vt, sizeof *vt * n * n);
	if (lwork > 0)
		report(info);
	crc = 0;
}

STEP(svds)
{
	svd(9, 7, -1);
	svd(9, 7, 1 << 16);
	svd(83, 61, 1 << 16);
	svd(9, 7, 1 << 16);
}

/* Row `bad`, counting from 1, gets a negative diagonal element, which makes the factorisation
 * fail. */
static void cholesky(int bad, bool through_lapacke)
{
	int n = 6;
	int info;
	double *a = random_array(36);
	for (int i = 0; i < n; i++)
		a[i * (n + 1)] = i + 1 == bad ? -1 : 9;
	if (through_lapacke)
		info = LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', n, a, n);
	else
		LAPACK_dpotrf("L", &n, a, &n, &info);
	sum(a, 36 * sizeof *a);
	report(info);
}

STEP(choleskys)
{
	cholesky(0, false);
	cholesky(4, false);
	cholesky(0, false);
}

STEP(lapacke)
{
	cholesky(5, true);
}

/* The last 4 rows of 10, so that lda*n elements run 6 past the end of the mapping. */
STEP(submatrix)
{
	static const double missing[6];
	int m = 4;
	int lda = 10;
	static int pivots[4]; /* static, since its alignment is saved and must not vary */
	int info;
	double *a = room_before_guard_page(34 * sizeof *a);

	fill(a, 34);
	LAPACK_dgetrf(&m, &m, a, &lda, pivots, &info);
	sum(a, 34 * sizeof *a);
	sum(missing, sizeof missing);
	sum(pivots, sizeof pivots);
	report(info);
}

STEP(solve)
{
	int n = 5;
	int pivots[5];
	int info;
	double *a = random_array(25);
	double *b = random_array(25);
	LAPACK_dgetrf(&n, &n, a, &n, pivots, &info);
	LAPACK_dgetrs("T", &n, &n, a, &n, pivots, b, &n, &info);
	sum(b, 25 * sizeof *b);
	report(info);
}

STEP(row_major)
{
	double *a = random_array(2 * 3 * 6);
	double *b = random_array(2 * 4 * 5);
	double *c = random_array(2 * 3 * 5);
	c[0] = -nan("0x123");
	cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 3, 5, 4, (double[]){0.1, -2}, a, 6,
		    b, 5, (double[]){0.5, 0}, c, 5);
	sum(c, 2 * 3 * 5 * sizeof *c);
	report(0);
}

STEP(crash)
{
	static const double read_only[] = {1, 2, 3};

	cblas_dscal(3, 2, (double *)read_only, 1);
}

STEP(many)
{
	for (int i = 0; i < 40; i++)
		cblas_dscal(3, 2, random_array(3), 1);
}

/* With alpha 0 and beta 1 the library looks at nothing. */
STEP(absurd_sizes)
{
	double *x = random_array(1);
	for (int i = 0; i < 2; i++)
		cblas_dgemv(CblasColMajor, CblasNoTrans, 2000000000, 2000000000, 0, x, 2000000000,
			    x, 1, 1, x, 1);
	cblas_dgemv(CblasColMajor, CblasNoTrans, 100, 100, 0, NULL, 100, (double *)-8, 1, 1, x, 1);
}

/* Checks that saving operands changes no errno, floating-point state or descriptor. The tracer
 * holds an unreadable argument as a NaN and rounds a product of large sizes, so either call could
 * raise an exception. */
STEP(state)
{
	double *x = random_array(1);
	int free_descriptor = dup(0);
	close(free_descriptor);
	fesetround(FE_UPWARD);
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_INVALID | FE_INEXACT);
	femode_t modes[2];
	memset(modes, 0, sizeof modes);
	fegetmode(&modes[0]);
	errno = EDOM;
	cblas_daxpy(100, 0, NULL, 1, x, 1);
	cblas_daxpy(2000000001, 0, x, 2000000001, x, 1);
	int kept_errno = errno;
	fegetmode(&modes[1]);
	int changed = memcmp(modes, modes + 1, sizeof *modes) != 0 || fetestexcept(FE_ALL_EXCEPT);
	fesetenv(FE_DFL_ENV);
	printf("errno=%d changed=%d leaked=%d\n", kept_errno, changed, dup(0) - free_descriptor);
}

STEP(forks)
{
	cblas_dscal(3, 2, random_array(3), 1);
	if (fork() > 0)
		wait(NULL);
	else
		cblas_dscal(4, 2, random_array(4), 1);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"svds", svds},		  {"choleskys", choleskys}, {"lapacke", lapacke},
		{"submatrix", submatrix}, {"solve", solve},	    {"row-major", row_major},
		{"crash", crash},	  {"many", many},	    {"absurd-sizes", absurd_sizes},
		{"state", state},	  {"forks", forks},	    {0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
