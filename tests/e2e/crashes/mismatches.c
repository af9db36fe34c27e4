/* A caller and a library that disagree on the width of integers, or on how a result is returned. */
#include "crashes/only_error.h"
#include "support/installed.h"

#include <signal.h>

#define WIDE_BLAS require_system_file("blas64/libblas64.so.3", "libblas64-3")

static const char *loading(const char *library)
{
	return formatted("'load=%s'", library);
}

static const char *loading_mkl(const char *layer)
{
	return formatted("%s %s %s", loading(MKL_FILE("libmkl_core.so")),
			 loading(MKL_FILE("libmkl_sequential.so")), loading(layer));
}

static struct outcome call(const char *libraries, const char *words, const char *setting)
{
	return run_both(COMMAND(.argv = steps("mismatched", formatted("%s %s", libraries, words)),
				.env = LIST("MKL_THREADING_LAYER=SEQUENTIAL", setting)));
}

static const cJSON *assert_cause(const char *kind, const char *message, const char *fix)
{
	const cJSON *finding = only_error(kind);

	assert_contains(json_string(finding, "message"), message);
	assert_contains(json_string(finding, "fix"), fix);
	assert_contains(json_string(finding, "source.file"), "mismatched.c");
	assert_lacks(analyze("report", ".").out, "diag-bench");
	assert_lacks(analyze("report", ".").out, "GFLOP/s");
	return finding;
}

Test(integer_width, explains_an_illegal_argument)
{
	call(loading(WIDE_BLAS), "narrow-gemm", NULL);
	assert_cause("integer-width", "low halves are m=6 n=5 k=4 lda=6 ldb=4 ldc=6",
		     "32-bit build");
}

Test(integer_width, explains_a_crash)
{
	cr_assert_eq(call(loading(WIDE_BLAS), "narrow-dot=300", NULL).status, -SIGSEGV);
	assert_cause("integer-width", "ended in ddot: libblas64.so.3 takes 64-bit", "32-bit build");
}

Test(integer_width, explains_a_call_that_silently_did_nothing)
{
	cr_assert_eq(call(loading(WIDE_BLAS), "narrow-dot=-2", NULL).status, 0);
	assert_cause("integer-width", "low halves are n=4 incx=1 incy=1", "32-bit build");
}

Test(integer_width, is_not_blamed_for_a_wide_callers_mistake)
{
	call(loading(WIDE_BLAS), "wide-gemm=5000000000", NULL);
	only_error("error-status");
}

Test(integer_width, names_the_layer_of_mkl_to_link)
{
	call(loading_mkl(MKL_FILE("libmkl_intel_ilp64.so")), "narrow-gemm", NULL);
	assert_cause("integer-width", "m=6 n=5 k=4 lda=6", "-lmkl_intel_lp64 in place");
}

Test(integer_width, names_the_variable_of_mkls_dispatcher)
{
	call(loading(MKL_FILE("libmkl_rt.so")), "narrow-gemm", "MKL_INTERFACE_LAYER=ILP64");
	assert_string(assert_cause("integer-width", "m=6 n=5 k=4 lda=6", "Set "),
		      "env.MKL_INTERFACE_LAYER", "LP64");
}

Test(integer_width, is_shown_with_the_library)
{
	call(loading(OPENBLAS_FILE), "wide-gemm=6", NULL);
	assert_contains(output_of("report"), ", 32-bit integers\n");
	assert_contains(rest_of_line(output_of("report", "--all"), "Library "), "32-bit integers");
	assert_number(analyze_json("sysinfo", "trace.bin"), "libraries.0.integer_bits", 32);
}

Test(return_convention, a_gfortran_caller_of_mkls_intel_layer)
{
	const char *libraries = loading_mkl(MKL_FILE("libmkl_intel_lp64.so"));

	cr_assert_eq(call(libraries, "in-registers", NULL).status, -SIGSEGV);
	assert_cause("return-convention", "passed n=7 incx=1 incy=1", "-lmkl_gf_lp64 in place");
}

/* The result is 7 * |2 + i|^2. */
Test(return_convention, the_setting_for_mkls_dispatcher_works)
{
	const char *libraries = loading(MKL_FILE("libmkl_rt.so"));

	call(libraries, "in-registers", NULL);
	const cJSON *finding = assert_cause("return-convention", "died in zdotc", "mkl_gf_lp64");
	const char *setting = formatted("MKL_INTERFACE_LAYER=%s",
					json_string(finding, "env.MKL_INTERFACE_LAYER"));

	cr_assert_str_eq(call(libraries, "in-registers", setting).out, "zdotc 35\n");
	cr_assert_str_eq(output_of("check"), "No findings.\n");
}

Test(return_convention, a_later_caller_shows_by_its_crash)
{
	struct outcome outcome =
		call(loading(program_path("libblas-intel.so")), "by-pointer in-registers", NULL);

	cr_assert_str_eq(outcome.out, "zdotc 35\n");
	assert_cause("return-convention", "seems to expect it in registers", "cblas_zdotc_sub");
}

Test(return_convention, a_hidden_argument_that_the_library_does_not_take)
{
	cr_assert_str_eq(call(loading(NETLIB_BLAS), "by-pointer", NULL).out, "zdotc 0\n");
	assert_cause("return-convention", "returns its result in registers", "without -ff2c");
}

Test(return_convention, is_not_blamed_where_both_agree)
{
	cr_assert_str_eq(call(loading(program_path("libblas-intel.so")), "by-pointer", NULL).out,
			 "zdotc 35\n");
	cr_assert_str_eq(output_of("check"), "No findings.\n");
	call(loading(NETLIB_BLAS), "in-registers in-registers-with-null", NULL);
	assert_contains(analyze("check").out, "died in zdotc [unfinished-call]");
}

Test(first_call_crash, mkl_is_known)
{
	cr_assert_eq(call(loading(MKL_FILE("libmkl_rt.so")), "null-gemm", NULL).status, -SIGSEGV);
	const char *library = rest_of_line(analyze("report").out, "MKL 20");

	assert_contains(library, " on 1 thread, 32-bit integers");
}
