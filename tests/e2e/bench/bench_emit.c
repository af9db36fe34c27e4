/* --emit-c: the program builds by its own comment, and computes what diag-bench does. */
#include "support/replays.h"

#include <string.h>

static const char *check_line(const char *arguments)
{
	const char *line = formatted("diag-bench %s --iters 2", arguments);
	const char *name = formatted("%.*s", (int)strcspn(arguments, " "), arguments);
	struct outcome replay = run_line(formatted("%s --format json", line));
	cr_assert(replay.status == 0, "%s: %s%s", line, replay.out, replay.err);
	const char *printed = run_emitted(line, name).out;
	assert_contains(printed, formatted("checksum=%s\n", json_string(parse_json(replay.out),
									"results.0.checksum")));
	return printed;
}

Test(bench_emit, each_kind_of_argument_and_fill)
{
	require_system_file("liblapacke.so.3", "liblapacke");

	const char *const *lines = LIST(
		"dgetrs --n 9 --nrhs 2 --seed 5", "cpotrs --n 7 --nrhs 3", "dpptrf --n 6",
		"cblas_zgemm --layout CblasRowMajor --m 3 --n 4 --k 5 --alpha 0.1,-2 --beta -0,1",
		"sgemv --m 5 --n 4 --alpha 0.1 --incx -2", "dgees --n 6 --jobvs V --sort N",
		"dlaswp --n 4 --lda 5 --k1 1 --k2 3", "LAPACKE_dsyev --n 8 --jobz V",
		"dlarfg --n 5 --alpha 2");
	for (; *lines; lines++)
		assert_lacks(check_line(*lines), "checksum=00000000");
}

Test(bench_emit, one_vendors_lapack_on_anothers_blas)
{
	check_line(formatted("dgesdd --m 40 --n 30 --jobz S --threads 1 --lib %s:%s", NETLIB_LAPACK,
			     BLIS_FILE));
	check_line(formatted(
		"dgetrf --m 40 --n 30 --threads 1 --lib %s:%s", NETLIB_LAPACK,
		require_system_file("openblas-pthread/libblas.so.3", "libopenblas0-pthread")));
}

Test(bench_emit, wide_integers)
{
	check_line(formatted("dgesv --n 7 --nrhs 2 --lib %s",
			     require_system_file("lapack64/liblapack64.so.3", "liblapack64-3")));
	assert_contains(read_file("dgesv.c", NULL), "int64_t *ipiv");
}

static const char *result_with(const char *arguments, const char *library)
{
	const char *printed = check_line(formatted("%s --lib %s", arguments, library));
	return formatted("%.*s", (int)strlen("result=0.1234"), printed);
}

Test(bench_emit, a_hidden_result_as_mkl_has_it)
{
	cr_assert_str_eq(result_with("zdotc --n 5", MKL_FILE("libmkl_rt.so")),
			 result_with("zdotc --n 5", NETLIB_BLAS));
	assert_lacks(read_file("zdotc.c", NULL), "*result");
}

Test(bench_emit, links_the_layers_that_mkl_does_not_name)
{
	check_line(formatted("dgetrf --m 9 --n 9 --lib %s", MKL_FILE("libmkl_intel_lp64.so")));
}

Test(bench_emit, takes_one_line_that_can_be_made)
{
	const char *const *lines = LIST("dgemm --m 3", "ddot --n 3 --lib a --lib b",
					"ddot --n 3 --lib /none.so", "ddot --n 3000000000");
	for (; *lines; lines++) {
		struct outcome outcome = run_line(formatted("diag-bench %s --emit-c", *lines));
		cr_assert(outcome.status == 2 && !*outcome.out && *outcome.err, "%s", *lines);
	}
}
