#include "bench_command.h"

#include <string.h>

static const char *const routines[] = {
	"?gemm --m 31 --n 17 --k 40 --beta 0.5 --ldc 35",
	"cblas_?gemm --layout CblasRowMajor --m 31 --n 17 --k 40",
	"?gemv --m 31 --n 17 --incy 2",
	"?trsm --m 31 --n 17",
	"?syrk --n 31 --k 17",
	"i?amax --n 50",
	"?getrf --m 70 --n 45",
	"?gesv --n 70 --nrhs 3",
	"?getrs --n 70",
	"?getri --n 45",
	"?potrf --n 70 --uplo U",
	"?posv --n 45",
	"LAPACKE_?gesv --matrix_layout LAPACK_ROW_MAJOR --n 20 --nrhs 3",
	"?geqrf --m 45 --n 70",
	"?geqp3 --m 70 --n 45",
	"?gels --m 70 --n 45",
	"?gelsd --m 45 --n 70 --rcond -1",
	"?geev --jobvl V --jobvr V --n 30",
	"?gees --jobvs V --sort N --n 30",
	"?gesdd --jobz A --m 45 --n 30",
	"?gesdd --jobz O --m 30 --n 45 --ldu 30 --ldvt 45",
	"?gesvd --jobu O --jobvt N --m 45 --n 30 --ldu 1",
};

static void check_accepted(const char *library)
{
	const char *lines = "diag-bench dsyevd --jobz V --n 45\n"
			    "diag-bench zhegvd --itype 1 --jobz V --n 45\n"
			    "diag-bench ssygv --itype 3 --jobz V --uplo U --n 45\n"
			    "diag-bench cheevr --jobz V --range I --il 2 --iu 9 --vl 0 --vu 1 "
			    "--abstol 0 --n 45\n";
	for (size_t i = 0; i < COUNT(routines); i++) {
		int prefix = (int)strcspn(routines[i], "?");
		for (const char *precision = "sdcz"; *precision; precision++)
			lines = formatted("%sdiag-bench %.*s%c%s\n", lines, prefix, routines[i],
					  *precision, routines[i] + prefix + 1);
	}
	struct outcome ran = bench_lines(lines, "--verify", "--lib", library);

	cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
	cr_assert_eq(count_occurrences(ran.out, "verify    passed"), count_occurrences(lines, "\n"),
		     "%s", ran.out);
}

Test(bench_verify, accepts_openblas)
{
	check_accepted(OPENBLAS_FILE);
}

Test(bench_verify, accepts_blis)
{
	check_accepted(formatted("%s:%s", BLIS_FILE, NETLIB_LAPACK));
}

Test(bench_verify, accepts_mkl)
{
	check_accepted(MKL_FILE("libmkl_rt.so"));
}

/* The stand-in adds 1e-9 to one element, at order 12 only. */
Test(bench_verify, rejects_one_slightly_wrong_element)
{
	const char *const *calls = LIST("ddot", "dgemm --m 9 --k 9", "dgetrf --m 14", "dpotrf",
					"dgesv", "dgeqrf --m 14", "dgels --m 14", "dsyev --jobz V",
					"dgeev --jobvl N --jobvr V", "dgesdd --jobz S --m 14");
	(void)NETLIB_LAPACK;
	for (; *calls; calls++) {
		struct outcome ran = bench_lines(
			formatted("diag-bench %s --n 11\ndiag-bench %s --n 12\n", *calls, *calls),
			"--verify", "--lib", FAULTY_LIBRARY, "--format", "json");
		const cJSON *json = parse_json(ran.out);

		cr_expect_eq(ran.status, 1);
		cr_expect_str_eq(json_string(json, "results.0.verify"), "passed", "%s", ran.out);
		cr_expect_str_eq(json_string(json, "results.1.verify"), "wrong", "%s", ran.out);
	}
}

static void assert_not_verified(struct outcome ran, const char *reason)
{
	cr_assert_eq(ran.status, 3, "%s", ran.err);
	assert_contains(ran.out, "not verified: ");
	assert_contains(ran.out, reason);
}

Test(bench_verify, says_why_nothing_was_checked)
{
	assert_not_verified(bench_once("dsytrf", "--n", "5", "--verify"), "no check for this call");
	assert_not_verified(bench_once("ddot", "--n", "5", "--verify", "--lib", NETLIB_BLAS),
			    "itself the reference");
	assert_not_verified(bench_once("ddot", "--n", "5", "--reference", "libnone.so"),
			    "cannot load libnone.so");
}

Test(bench_verify, a_named_reference_judges_and_may_crash)
{
	const cJSON *json = parse_json(
		bench_lines(
			"diag-bench ddot --n 55\ndiag-bench ddot --n 12\ndiag-bench ddot --n 9\n",
			"--reference", FAULTY_LIBRARY, "--format", "json")
			.out);

	cr_assert_str_eq(json_string(json, "results.0.verify_message"),
			 "the reference library crashed");
	cr_assert_str_eq(json_string(json, "results.1.verify"), "wrong");
	cr_assert_str_eq(json_string(json, "results.2.verify"), "passed");
}
