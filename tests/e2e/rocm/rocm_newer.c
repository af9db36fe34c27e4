/* The functions of AMD's newest releases are traced, and those of later ones are a blind spot. */
#include "support/installed.h"
#include "support/subjects.h"

#include <signal.h>

#define OUTPUT "gesdd 5000000000 7\nsytrs 6000000000\nlange 1\nheevdx 0.5 5 77\n"
#define CAUSE ", which diagtrace does not know; such calls are not traced"

static const char *only_finding(void)
{
	const cJSON *findings = json_at(analyze_json("check", "trace.bin"), "findings");

	assert_json(findings, "[{'kind':'blind-spot','severity':'warning'}]");
	return json_string(findings, "0.message");
}

static struct outcome load(const char *words)
{
	return run(COMMAND(.argv = steps("loader", words), .traced = true));
}

static void expect_no_blind_spot(struct outcome outcome)
{
	cr_assert_eq(outcome.status, 0);
	cr_assert_str_eq(outcome.err, "");
	assert_json(json_at(analyze_json("check", "trace.bin"), "findings"), "[]");
}

Test(rocm_newer, recent_functions_are_traced_and_getters_are_no_concern)
{
	assert_calls(
		trace_steps("rocm-newer-known", "", OUTPUT "90\n"),
		"rocsolver_zgesdd_strided_batched m=30 ldu=32 stridev=5000000000 batch_count=7",
		"rocsolver_dsytrs .symbol=rocsolver_dsytrs_64 uplo=L nrhs=2 ldb=6000000000",
		"rocsolver_slange norm_type=rocsolver_norm_type_frobenius m=3 n=4 lda=5",
		"rocsolver_cheevdx_inplace n=8 il=2 iu=5 abstol=0.5 stream=null");
	assert_json(json_at(analyze_json("check", "trace.bin"), "findings"), "[]");
}

Test(rocm_newer, a_function_that_the_catalog_lacks_is_named)
{
	struct outcome outcome =
		run_both_with_messages(COMMAND(.argv = steps("rocm-newer-one", "")));

	cr_assert_str_eq(outcome.out, OUTPUT "9\n");
	assert_one_warning(outcome, "rocm-newer-one imports rocsolver_dgetrf9" CAUSE);
	cr_assert_str_eq(only_finding(), "rocm-newer-one imports rocsolver_dgetrf9" CAUSE);
}

Test(rocm_newer, later_loads_make_one_short_finding_that_survives_a_kill)
{
	struct outcome outcome = load("open=" BESIDE "libfft-user.so run=work open=" BESIDE
				      "libmany-unknown.so close "
				      "open=" BESIDE "libmany-unknown.so 'shell=kill -KILL $PPID'");

	cr_assert_eq(outcome.status, -SIGKILL);
	assert_contains(outcome.err, " and 5 more" CAUSE);

	const char *message = only_finding();

	assert_contains(message, "libfft-user.so and libmany-unknown.so import rocfft_execute, ");
	assert_contains(message, " and 3 more" CAUSE);
}

Test(rocm_newer, a_cxx_function_is_named_as_in_its_source)
{
	load("open=" BESIDE "libcxx-user.so run=work");
	cr_assert_str_eq(only_finding(),
			 "libcxx-user.so imports hipblaslt_ext::GemmInstance::run" CAUSE);
}

Test(rocm_newer, the_importer_may_come_before_the_library)
{
	load("global=" BLAS_FILE " lazy=" BESIDE "libone-unlinked.so global=" BESIDE
	     "librocsolver-newer.so use=1 run=work");
	cr_assert_str_eq(only_finding(), "libone-unlinked.so imports rocsolver_dgetrf9" CAUSE);
}

Test(rocm_newer, a_function_of_another_library_is_no_concern)
{
	expect_no_blind_spot(load("global=" BESIDE "libnot-amds.so open=" BESIDE
				  "libamdhip64-standin.so open=" BESIDE
				  "libone-unlinked.so open=" BLAS_FILE " dot=ddot_"));
}

Test(rocm_newer, what_amds_own_libraries_import_is_no_concern)
{
	expect_no_blind_spot(load("open=" BESIDE "libhipfft-newer.so open=" BESIDE
				  "libMIOpen-newer.so run=work"));
}
