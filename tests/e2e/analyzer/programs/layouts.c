/* Calls the C interfaces in both layouts and with every option. Each choice of options has sizes of
 * its own, so that no call's bench line can pass for another's. */
#include "support/programs/steps.h"

#include <cblas-netlib.h>
#include <complex.h>
#include <lapacke.h>

#define CHOICES 48
#define LD 64

static double complex a[LD * LD * 2], b[LD * LD * 2], c[LD * LD * 2], x[LD * 4], y[LD * 4];
static int pivots[LD];

#define A ((void *)a), LD
#define B ((void *)b), LD + 1
#define C ((void *)c), LD + 2
#define PACKED ((void *)a)
#define X ((void *)x), 2
#define Y ((void *)y), -3
#define TAU ((void *)x)
#define WORK ((void *)y), LD * 4

struct choice {
	CBLAS_LAYOUT layout;
	CBLAS_TRANSPOSE trans;
	CBLAS_TRANSPOSE transb;
	CBLAS_UPLO uplo;
	CBLAS_SIDE side;
	CBLAS_DIAG diag;
	int m;
	int n;
};

static struct choice choice_number(int i)
{
	return (struct choice){
		.layout = i % 2 ? CblasRowMajor : CblasColMajor,
		.trans = CblasNoTrans + i / 2 % 3,
		.transb = CblasNoTrans + i / 6 % 3,
		.uplo = CblasUpper + i / 6 % 2,
		.side = CblasLeft + i / 12 % 2,
		.diag = CblasNonUnit + i / 24 % 2,
		.m = i + 7,
		.n = i + 5,
	};
}

#define EVERY_FIELD(p, alpha, beta, symmetric_trans) \
	cblas_##p##gemv(o.layout, o.trans, o.m, o.n, alpha, A, X, beta, Y); \
	cblas_##p##gbmv(o.layout, o.trans, o.m, o.n, 1, 4, alpha, A, X, beta, Y); \
	cblas_##p##trmv(o.layout, o.uplo, o.trans, o.diag, o.n, A, X); \
	cblas_##p##trsv(o.layout, o.uplo, o.trans, o.diag, o.n, A, X); \
	cblas_##p##tbmv(o.layout, o.uplo, o.trans, o.diag, o.n, 4, A, X); \
	cblas_##p##tbsv(o.layout, o.uplo, o.trans, o.diag, o.n, 4, A, X); \
	cblas_##p##tpmv(o.layout, o.uplo, o.trans, o.diag, o.n, PACKED, X); \
	cblas_##p##tpsv(o.layout, o.uplo, o.trans, o.diag, o.n, PACKED, X); \
	cblas_##p##gemm(o.layout, o.trans, o.transb, o.m, o.n, 4, alpha, A, B, beta, C); \
	cblas_##p##symm(o.layout, o.side, o.uplo, o.m, o.n, alpha, A, B, beta, C); \
	cblas_##p##syrk(o.layout, o.uplo, symmetric_trans, o.n, 4, alpha, A, beta, C); \
	cblas_##p##syr2k(o.layout, o.uplo, symmetric_trans, o.n, 4, alpha, A, B, beta, C); \
	cblas_##p##trmm(o.layout, o.side, o.uplo, o.trans, o.diag, o.m, o.n, alpha, A, B); \
	cblas_##p##trsm(o.layout, o.side, o.uplo, o.trans, o.diag, o.m, o.n, alpha, A, B)

#define REAL(p) \
	EVERY_FIELD(p, 1.5, 0.25, o.trans); \
	cblas_##p##symv(o.layout, o.uplo, o.n, 1.5, A, X, 0.25, Y); \
	cblas_##p##sbmv(o.layout, o.uplo, o.n, 4, 1.5, A, X, 0.25, Y); \
	cblas_##p##spmv(o.layout, o.uplo, o.n, 1.5, PACKED, X, 0.25, Y); \
	cblas_##p##ger(o.layout, o.m, o.n, 1.5, X, Y, A); \
	cblas_##p##syr(o.layout, o.uplo, o.n, 1.5, X, A); \
	cblas_##p##spr(o.layout, o.uplo, o.n, 1.5, X, PACKED); \
	cblas_##p##syr2(o.layout, o.uplo, o.n, 1.5, X, Y, A); \
	cblas_##p##spr2(o.layout, o.uplo, o.n, 1.5, X, Y, PACKED)

/* hpr2 goes forwards: for a negative increment, cblas_zhpr2 alone packs its copy backwards. */
#define COMPLEX(p, alpha, beta) \
	EVERY_FIELD(p, alpha, beta, o.trans == CblasNoTrans ? CblasNoTrans : CblasTrans); \
	cblas_##p##hemv(o.layout, o.uplo, o.n, alpha, A, X, beta, Y); \
	cblas_##p##hbmv(o.layout, o.uplo, o.n, 4, alpha, A, X, beta, Y); \
	cblas_##p##hpmv(o.layout, o.uplo, o.n, alpha, PACKED, X, beta, Y); \
	cblas_##p##geru(o.layout, o.m, o.n, alpha, X, Y, A); \
	cblas_##p##gerc(o.layout, o.m + 1, o.n, alpha, X, Y, A); \
	cblas_##p##her(o.layout, o.uplo, o.n, 1.5, X, A); \
	cblas_##p##hpr(o.layout, o.uplo, o.n, 1.5, X, PACKED); \
	cblas_##p##her2(o.layout, o.uplo, o.n, alpha, X, Y, A); \
	cblas_##p##hpr2(o.layout, o.uplo, o.n, alpha, X, (void *)y, 3, PACKED); \
	cblas_##p##hemm(o.layout, o.side, o.uplo, o.m, o.n, alpha, A, B, beta, C); \
	cblas_##p##herk(o.layout, o.uplo, hermitian_trans, o.n, 4, 1.5, A, 0.25, C); \
	cblas_##p##her2k(o.layout, o.uplo, hermitian_trans, o.n, 4, alpha, A, B, 0.25, C)

static void call_cblas(struct choice o)
{
	static const float complex singles[] = {1.5F + 2 * I, 0.25F - 3 * I};
	static const double complex doubles[] = {1.5 + 2 * I, 0.25 - 3 * I};

	CBLAS_TRANSPOSE hermitian_trans = o.trans == CblasNoTrans ? CblasNoTrans : CblasConjTrans;
	REAL(s);
	REAL(d);
	COMPLEX(c, &singles[0], &singles[1]);
	COMPLEX(z, &doubles[0], &doubles[1]);
}

/* With m > n, LAPACKE 3.11's row-major zunmlq from the right overruns its copy of A. */
#define SOLVERS(p, q, trans) \
	LAPACKE_##p##getrf_work(o.layout, o.m, o.n, A, pivots); \
	LAPACKE_##p##getrs_work(o.layout, trans, o.n, 2, A, pivots, B); \
	LAPACKE_##p##getri_work(o.layout, o.n, A, pivots, WORK); \
	LAPACKE_##p##gesv_work(o.layout, o.n, 2, A, pivots, B); \
	LAPACKE_##p##trtri_work(o.layout, uplo, 'U', o.n, A); \
	LAPACKE_##p##potrf_work(o.layout, uplo, o.n, A); \
	LAPACKE_##p##potrs_work(o.layout, uplo, o.n, 2, A, B); \
	LAPACKE_##p##posv_work(o.layout, uplo, o.n, 2, A, B); \
	LAPACKE_##p##potri_work(o.layout, uplo, o.n, A); \
	LAPACKE_##p##lauum_work(o.layout, uplo, o.n, A); \
	LAPACKE_##p##geqrf_work(o.layout, o.m, o.n, A, TAU, WORK); \
	LAPACKE_##p##gelqf_work(o.layout, o.m, o.n, A, TAU, WORK); \
	LAPACKE_##p##geqlf_work(o.layout, o.m, o.n, A, TAU, WORK); \
	LAPACKE_##p##gerqf_work(o.layout, o.m, o.n, A, TAU, WORK); \
	LAPACKE_##p##gels_work(o.layout, trans, o.m, o.n, 2, A, B, WORK); \
	LAPACKE_##p##gels_work(o.layout, trans, o.n, o.m, 2, A, B, WORK); \
	LAPACKE_##p##q##gqr_work(o.layout, o.m, o.n, 4, A, TAU, WORK); \
	LAPACKE_##p##q##gql_work(o.layout, o.m, o.n, 4, A, TAU, WORK); \
	LAPACKE_##p##q##glq_work(o.layout, o.n, o.m, 4, A, TAU, WORK); \
	LAPACKE_##p##q##mqr_work(o.layout, side, trans, o.m, o.n, 4, A, TAU, C, WORK); \
	LAPACKE_##p##q##mql_work(o.layout, side, trans, o.m, o.n, 4, A, TAU, C, WORK); \
	LAPACKE_##p##q##mlq_work(o.layout, side, trans, o.n, o.m, 4, A, TAU, C, WORK)

static void call_lapacke(struct choice o)
{
	char uplo = o.uplo == CblasUpper ? 'U' : 'L';
	char side = o.side == CblasLeft ? 'L' : 'R';
	SOLVERS(d, or, o.trans == CblasNoTrans ? 'N' : 'T');
	SOLVERS(z, un, o.trans == CblasNoTrans ? 'N' : 'C');
}

STEP(cblas)
{
	for (int i = 0; i < CHOICES; i++)
		call_cblas(choice_number(i));
}

STEP(lapacke)
{
	for (int i = 0; i < CHOICES / 2; i++)
		call_lapacke(choice_number(i));
}

int main(int argc, char **argv)
{
	(void)argc;
	static const struct step steps[] = {{"cblas", cblas}, {"lapacke", lapacke}, {NULL, NULL}};
	return take_steps(steps, argv);
}
