/* Finds by experiment which elements the library reads. Each call is made once as it is, and then
 * twice for every real in its operands: with that real changed slightly, and with it a NaN. The
 * call's line of output has a 1 for each real whose change showed in the results, and a 0 for the
 * rest. */
#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ROOM 32
#define REALS (3 * ROOM)
#define LD 4

static double reals[REALS];
static double *const a = reals;
static double *const b = reals + ROOM;
static double *const c = reals + ROOM + ROOM;

static const double zero[2] = {0, 0};
static const double imaginary[2] = {0, 2};

static double original(int position)
{
	return (position % (LD + 1) == 0 ? 8 : 1) + 0.5 * sin(position * 0.37 * position);
}

static void fill(void)
{
	for (int i = 0; i < REALS; i++)
		reals[i] = original(i);
}

static double nudged(int position)
{
	return original(position) + 0.125;
}

static bool has_read(int position, const double *plain)
{
	bool is_untouched =
		plain[position] == original(position) && reals[position] == nudged(position);
	for (int i = 0; i < REALS; i++)
		if (reals[i] != plain[i] && !(i == position && is_untouched))
			return true;
	return false;
}

#define PROBE(call) \
	do { \
		double plain[REALS]; \
		fill(); \
		call; \
		memcpy(plain, reals, sizeof plain); \
		for (int position = 0; position < REALS; position++) { \
			fill(); \
			reals[position] = nudged(position); \
			call; \
			putchar(has_read(position, plain) ? '1' : '0'); \
			fill(); \
			reals[position] = NAN; \
			call; \
		} \
		putchar('\n'); \
	} while (0)

static void general_blas(CBLAS_LAYOUT layout)
{
	const CBLAS_TRANSPOSE n = CblasNoTrans;
	const CBLAS_TRANSPOSE t = CblasTrans;
	PROBE(cblas_dgemm(layout, n, t, 2, 3, 1, 2, a, LD, b, LD, 3, c, LD));
	PROBE(cblas_zgemm(layout, t, n, 3, 2, 2, imaginary, a, LD, b, LD, zero, c, LD));
	PROBE(cblas_zgemm(layout, n, n, 3, 2, 2, zero, a, LD, b, LD, imaginary, c, LD));
	PROBE(cblas_dgemv(layout, t, 2, 3, 2, a, LD, b, -3, 0, c, 2));
	PROBE(cblas_dgbmv(layout, n, 4, 5, 1, 2, 2, a, 5, b, 2, 3, c, 3));
}

static void triangular_blas(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_DIAG diag)
{
	PROBE(cblas_dtrsm(layout, CblasRight, uplo, CblasTrans, diag, 2, 3, 2, a, LD, b, LD));
	PROBE(cblas_dtbmv(layout, uplo, CblasNoTrans, diag, 4, 2, a, LD, b, 2));
	PROBE(cblas_dtpsv(layout, uplo, CblasNoTrans, diag, 4, a, b, 1));
	PROBE(cblas_zhpmv(layout, uplo, 3, imaginary, a, b, 1, zero, c, 1));
	PROBE(cblas_zhbmv(layout, uplo, 3, 1, imaginary, a, 3, b, 1, zero, c, 1));
	PROBE(cblas_zherk(layout, uplo, CblasNoTrans, 3, 2, 2, a, LD, 3, c, LD));
}

static void lapack(int layout, char uplo)
{
	int found;
	int integers[8];
	PROBE(LAPACKE_dpotrf(layout, uplo, 3, a, LD));
	PROBE(LAPACKE_dpbtrs(layout, uplo, 3, 1, 2, a, LD, b, LD));
	PROBE(LAPACKE_dgbsv(layout, 4, 1, 1, 1, a, 5, integers, b, LD));
	PROBE(LAPACKE_dormqr(layout, 'L', 'T', 3, 2, 2, a, LD, b, c, LD));
	PROBE(LAPACKE_dgels(layout, 'N', 2, 3, 2, a, LD, b, LD));
	PROBE(LAPACKE_dsyevr(layout, 'V', 'I', uplo, 3, a, LD, -INFINITY, NAN, 2, 2, 0, &found, b,
			     c, LD, integers));
}

int main(void)
{
	/* LAPACKE's own check would reject some NaNs that the routine never reads. */
	LAPACKE_set_nancheck(0);
	PROBE(cblas_daxpy(3, 2, a, 3, b, -2));
	general_blas(CblasColMajor);
	general_blas(CblasRowMajor);
	triangular_blas(CblasColMajor, CblasUpper, CblasUnit);
	triangular_blas(CblasColMajor, CblasLower, CblasNonUnit);
	triangular_blas(CblasRowMajor, CblasUpper, CblasUnit);
	triangular_blas(CblasRowMajor, CblasLower, CblasNonUnit);
	lapack(LAPACK_COL_MAJOR, 'L');
	lapack(LAPACK_ROW_MAJOR, 'U');
	return 0;
}
