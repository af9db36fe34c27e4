/* Each kind of file that a trace's --lib may name. */
#include "bench_command.h"

#include <glob.h>

static void check_library(const char *list)
{
	const cJSON *json =
		parse_json(bench_lines("diag-bench dgemm --m 3 --n 3 --k 3 --lda 1\n"
				       "diag-bench cblas_dgemm --m 3 --n 3 --k 3 --lda 1\n"
				       "diag-bench zdotc --n 9\n"
				       "diag-bench dgesv --n 20\n",
				       "--lib", list, "--verify", "--format", "json")
				   .out);

	cr_assert_str_eq(json_string(json, "results.0.message"), "dgemm rejected argument 8, lda");
	assert_contains(json_string(json, "results.1.message"), ", lda");
	cr_assert_str_eq(json_string(json, "results.2.verify"), "passed");
	cr_assert_str_eq(json_string(json, "results.3.verify"), "passed");
	cr_assert(cJSON_IsFalse(json_at(json, "results.3.fallback")));
}

Test(bench_libraries, blis_under_netlib_lapack)
{
	check_library(formatted("%s:%s", NETLIB_LAPACK, BLIS_FILE));
}

Test(bench_libraries, debians_wide_libraries)
{
	const char *blas = require_system_file("blas64/libblas64.so.3", "libblas64-3");

	check_library(require_system_file("lapack64/liblapack64.so.3", "liblapack64-3"));
	assert_contains(bench_once("dgesv", "--n", "3", "--lib", blas).err, "narrower integers");
}

Test(bench_libraries, the_openblas_of_wheels)
{
	glob_t found;
	const char *pattern = formatted("%s/lib/*/site-packages/*.libs/libscipy_openblas*",
					require_cached("venv", "test"));

	cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		check_library(found.gl_pathv[i]);
}

Test(bench_libraries, every_way_into_mkl)
{
	check_library(MKL_FILE("libmkl_rt.so"));
	check_library(MKL_FILE("libmkl_intel_lp64.so"));
	check_library(MKL_FILE("libmkl_intel_ilp64.so"));
	check_library(MKL_FILE("libmkl_gf_lp64.so"));
}

Test(bench_libraries, pytorch)
{
	check_library(MKL_FILE("libtorch_cpu.so"));
}
