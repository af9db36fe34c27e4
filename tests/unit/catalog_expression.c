#include <criterion/criterion.h>
#include <math.h>

#include "catalog_support.h"
#include "common/base/count.h"

#define ROW_MAJOR "101"
#define COLUMN_MAJOR "102"

static double query(struct call made)
{
	return catalog_evaluate(made.function->query, made.values);
}

static double extent(const char *name, struct call made)
{
	size_t array = position(made.function, name);

	return catalog_evaluate(catalog_args_of(made.function)[array].extent, made.values);
}

Test(catalog_flops, products_have_their_customary_counts)
{
	cr_expect_eq(flops(call("dgemm m=3 n=5 k=7")), 210);
	cr_expect_eq(flops(call("zgemm m=3 n=5 k=7")), 840);
	cr_expect_eq(flops(call("cblas_cgemm3m m=3 n=5 k=7")), 840);
	cr_expect_eq(flops(call("dgemm m=100000 n=100000 k=100000")), 2e15);
	cr_expect_eq(flops(call("cblas_ddot n=10")), 20);
	cr_expect_eq(flops(call("zdscal n=10")), 20);
	cr_expect_eq(flops(call("zscal n=10")), 60);
	cr_expect_eq(flops(call("dsyrk n=4 k=3")), 60);
	cr_expect_eq(flops(call("dtrsm side=L m=4 n=3")), 48);
	cr_expect_eq(flops(call("cblas_dtrsm side=142 m=4 n=3")), 36);
	cr_expect_eq(flops(call("ddot n=-4")), 0);
}

Test(catalog_flops, banded_product_counts_the_entries_in_the_band)
{
	for (int shape = 0; shape < 6 * 6 * 6 * 6; shape++) {
		int m = shape % 6, n = shape / 6 % 6, kl = shape / 36 % 6, ku = shape / 216;
		int entries = 0;

		for (int i = 0; i < m; i++)
			for (int j = 0; j < n; j++)
				entries += i - j <= kl && j - i <= ku;
		cr_assert_eq(flops(call("dgbmv m=%d n=%d kl=%d ku=%d", m, n, kl, ku)), 2 * entries);
	}
}

Test(catalog_flops, lu_counts_the_steps_of_elimination)
{
	for (int n = 1; n < 9; n++)
		for (int m = n; m < 12; m++) {
			int multiplies = 0, adds = 0;

			for (int j = 1; j <= n; j++) {
				multiplies += 1 + (m - j) + (m - j) * (n - j);
				adds += (m - j) * (n - j);
			}
			cr_assert_eq(flops(call("dgetrf m=%d n=%d", m, n)), multiplies + adds);
			cr_assert_eq(flops(call("LAPACKE_zgetrf m=%d n=%d", m, n)),
				     6 * multiplies + 2 * adds);
		}
}

Test(catalog_flops, cholesky_counts_the_steps_of_elimination)
{
	for (int n = 1; n < 12; n++) {
		int operations = 0;

		for (int j = 0; j < n; j++)
			for (int i = j; i < n; i++)
				operations += 2 * j + 1;
		cr_assert_eq(flops(call("dpotrf n=%d", n)), operations);
	}
}

Test(catalog_flops, drivers_have_the_textbook_leading_terms)
{
	static const struct {
		const char *text;
		double cubes;
	} cases[] = {
		{"dgesv n=1e5 nrhs=1", 2. / 3},
		{"dgesv n=1e5 nrhs=1e5", 8. / 3},
		{"dposv n=1e5 nrhs=1", 1. / 3},
		{"zhesv n=1e5 nrhs=1", 4. / 3},
		{"dgetri n=1e5", 4. / 3},
		{"dpotri n=1e5", 2. / 3},
		{"dtrtri n=1e5", 1. / 3},
		{"dgeqrf m=1e5 n=1e5", 4. / 3},
		{"dgeqrf m=2e5 n=1e5", 10. / 3},
		{"dgelqf m=1e5 n=2e5", 10. / 3},
		{"dorgqr m=1e5 n=1e5 k=1e5", 4. / 3},
		{"dormqr side=R m=3e5 n=1e5 k=1e5", 6},
		{"dgels m=2e5 n=1e5 nrhs=1", 10. / 3},
		{"dsytrd n=1e5", 4. / 3},
		{"dgebrd m=1e5 n=1e5", 8. / 3},
		{"dgehrd n=1e5 ilo=1 ihi=1e5", 10. / 3},
		{"dsyev jobz=N n=1e5", 4. / 3},
		{"LAPACKE_dsyev_work jobz=V n=1e5", 9},
		{"dgeev jobvl=N jobvr=N n=1e5", 10},
		{"dgeev jobvl=N jobvr=V n=1e5", 79. / 3},
		{"dgges jobvsl=V jobvsr=V n=1e5", 66},
		{"dgesdd jobz=N m=1e5 n=1e5", 8. / 3},
		{"dgesvd jobu=A jobvt=A m=1e5 n=1e5", 21},
		{"dgesvd jobu=S jobvt=S m=1e5 n=1e6", 80},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_float_eq(flops(call("%s", cases[i].text)) / 1e15, cases[i].cubes, 1e-3,
				   "%s", cases[i].text);
}

Test(catalog_extents, follow_strides_and_transposition)
{
	cr_expect_eq(extent("dx", call("ddot n=4 incx=-3")), 10);
	cr_expect_eq(extent("x", call("cblas_dznrm2 n=4 incx=3")), 10);
	cr_expect_eq(extent("dx", call("ddot n=0 incx=0")), 0);
	cr_expect_eq(extent("y", call("dgemv trans=C m=3 n=5 incy=2")), 9);
	cr_expect_eq(extent("a", call("dgemm transa=N m=3 k=7 lda=10")), 70);
	cr_expect_eq(extent("a", call("dgemm transa=T m=3 k=7 lda=10")), 30);
	cr_expect_eq(extent("ap", call("dpptrf n=4")), 10);
	cr_expect_eq(extent("e", call("dptsv n=0")), 0);
	cr_expect_eq(extent("a", call("dgetrf lda=-2 n=-3")), 0);
}

Test(catalog_extents, follow_the_layout)
{
	cr_expect_eq(
		extent("a", call("cblas_dgemm layout=" ROW_MAJOR " transa=111 m=3 k=7 lda=10")),
		30);
	cr_expect_eq(
		extent("a", call("cblas_dgemm layout=" ROW_MAJOR " transa=112 m=3 k=7 lda=10")),
		70);
	cr_expect_eq(extent("c", call("cblas_dgemm layout=" COLUMN_MAJOR " m=3 n=5 ldc=10")), 50);
	cr_expect_eq(extent("a", call("cblas_dgbmv layout=" ROW_MAJOR " m=8 n=5 kl=1 ku=1 lda=3")),
		     24);
	cr_expect_eq(
		extent("b", call("LAPACKE_dgesv matrix_layout=" ROW_MAJOR " n=6 nrhs=2 ldb=2")),
		12);
	cr_expect_eq(extent("ab", call("LAPACKE_dpbtrf matrix_layout=" ROW_MAJOR " kd=2 ldab=9")),
		     27);
}

Test(catalog_extents, follow_the_job)
{
	cr_expect_eq(extent("vl", call("dgeev jobvl=N n=6 ldvl=1")), 0);
	cr_expect_eq(extent("vl", call("dgeev jobvl=V n=6 ldvl=7")), 42);
	cr_expect_eq(extent("u", call("dgesdd jobz=A m=6 n=4 ldu=6")), 36);
	cr_expect_eq(extent("u", call("dgesdd jobz=S m=6 n=4 ldu=6")), 24);
	cr_expect_eq(extent("u", call("dgesdd jobz=O m=6 n=4 ldu=6")), 0);
	cr_expect_eq(extent("u", call("dgesdd jobz=O m=4 n=6 ldu=4")), 16);
	cr_expect_eq(extent("z", call("dsyevr jobz=V range=I n=9 il=2 iu=4 ldz=9")), 27);
	cr_expect_eq(extent("work", call("dgeqrf lwork=-1")), 1);
}

Test(catalog_queries, are_told_from_work)
{
	cr_expect_eq(query(call("dgeqrf lwork=-1")), 1);
	cr_expect_eq(query(call("dgeqrf lwork=64")), 0);
	cr_expect_eq(query(call("zheevd lwork=9 lrwork=-1 liwork=9")), 1);
	cr_expect_eq(query(call("zhetrf lwork=-1")), 1);
	cr_expect_eq(query(call("dgeqr tsize=-2 lwork=9")), 1);
	cr_expect_eq(query(call("LAPACKE_dsyevd_work lwork=9 liwork=-1")), 1);
	cr_expect_eq(query(call("LAPACKE_dgeqr tsize=-1")), 1);
	cr_expect_eq(query(call("LAPACKE_dgeqr tsize=9")), 0);
	cr_expect_eq(call("LAPACKE_dgeqrf").function->query, CATALOG_NO_EXPRESSION);
}

Test(catalog_expression, is_unknown_only_when_an_unknown_value_matters)
{
	cr_expect(isnan(query(call("dgemm m=1 n=1 k=1"))));
	cr_expect(isnan(flops(call("dgemm m=3 n=5"))));
	cr_expect(isnan(flops(call("dgetrf m=3"))));
	cr_expect(isnan(flops(call("dtrsm m=4 n=3"))));
	cr_expect(isnan(query(call("dsyevd lwork=9"))));
	cr_expect_eq(query(call("dsyevd lwork=-1")), 1);
	cr_expect_eq(flops(call("dtrsm m=4 n=4")), 64);
	cr_expect_eq(extent("u", call("dgesdd jobz=N")), 0);
}
