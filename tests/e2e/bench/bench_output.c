/* What diag-bench prints for one library, and for bad requests. */
#include "bench_command.h"

#include <string.h>

Test(bench_output, text_names_what_was_supplied_and_who_served)
{
	struct outcome ran = bench_once("dgeqrf", "--m", "9", "--n", "4", "--lib",
					formatted("%s:%s", NETLIB_LAPACK, BLIS_FILE));

	cr_assert_eq(ran.status, 0, "%s", ran.err);
	assert_contains(ran.out, "-> info=0\n");
	assert_contains(ran.out, "defaults  lda=9\n");
	/* Netlib's block size is 32. */
	assert_contains(ran.out, "queried   lwork=128\n");
	assert_contains(ran.out, formatted("over the BLAS of %s\n", BLIS_FILE));
	assert_contains(ran.out, "GFLOP/s");
	assert_lacks(ran.out, "the system's");
}

Test(bench_output, json_says_when_the_system_stood_in)
{
	const cJSON *json = parse_json(bench_lines("diag-bench dgemm --m 2 --n 3 --k 4\n"
						   "diag-bench dpotrf --n 3\n",
						   "--lib", BLIS_FILE, "--format", "json")
					       .out);

	cr_assert_str_eq(json_string(json, "results.0.library"), BLIS_FILE);
	cr_assert(cJSON_IsFalse(json_at(json, "results.0.fallback")));
	cr_assert_eq(json_number(json, "results.0.defaults.ldb"), 4);
	cr_assert_float_eq(json_number(json, "results.0.gflops") *
				   json_number(json, "results.0.median_ns"),
			   2 * 2 * 3 * 4, 0.1);
	cr_assert(cJSON_IsTrue(json_at(json, "results.1.fallback")));
	cr_assert_eq(json_number(json, "results.1.outputs.info"), 0);
}

Test(bench_output, csv_has_a_cell_for_each_heading)
{
	struct outcome ran = bench_once("dpotrf", "--n", "3", "--format", "csv");
	const char *row = strchr(ran.out, '\n');

	assert_contains(row, ",dpotrf,uplo=L n=3 lda=3,uplo=L lda=3,,info=0,");
	cr_assert_eq(2 * count_occurrences(row, ","), count_occurrences(ran.out, ","));
}

Test(bench_output, bad_requests_get_a_message)
{
	assert_refused(bench_once("dgemmm"), "dgemmm: no such function");
	assert_refused(bench_once("dpotrf", "--m", "3"), "dpotrf takes --uplo --n --lda");
	assert_refused(bench_once("dgesdd"), "dgesdd needs --m --n\n");
	assert_refused(bench_once("dpotrf", "--n", "2000000000"), "impossible size");
	assert_refused(bench_once("dpotrf", "--n", "10000000"), "not enough memory");
	assert_refused(bench_once("dpotrf", "--n", "3", "--lib", "/no/libblas.so"),
		       "cannot load /no/libblas.so");
	assert_refused(bench_once("dpotrf", "--n", "3", "--lib", "libnone.so"), "libnone.so");
	assert_refused(bench_once("-f", "absent.sh"), "absent.sh: No such file");
}

Test(bench_output, a_limit_on_addresses_gets_a_message)
{
#ifdef __SANITIZE_ADDRESS__
	skip_as_expected(SANITIZED_BUILD, "AddressSanitizer cannot start under ulimit -v");
#endif
	for (const char *const *library = LIST(NETLIB_BLAS, OPENBLAS_FILE); *library; library++)
		assert_refused(
			run(COMMAND(.argv = LIST("sh", "-c", "ulimit -v 150000 && exec \"$@\"",
						 "sh", build_path("diag-bench"), "dgemm", "--m",
						 "4000", "--n", "4000", "--k", "300", "--threads",
						 "1", "--lib", *library))),
			"not enough memory");
}
