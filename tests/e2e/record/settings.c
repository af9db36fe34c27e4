/* Filters, levels, messages and mistakes in them. */
#include <stdio.h>

#include "support/subjects.h"

/* The step `families` makes these calls, and some to lsame, which is off by default. */
#define TRTRS_WORK "LAPACKE_dtrtrs_work" LAPACKE
#define TRTRS "dtrtrs" LAPACK
#define TRSM "dtrsm" BLAS
#define CBLAS_SCAL "cblas_dscal" BLAS
#define SCAL "dscal" BLAS
#define ALL_CALLS TRTRS_WORK, "  " TRTRS, "    " TRSM, CBLAS_SCAL, "  " SCAL

#define calls_with(...) record_with(LIST(__VA_ARGS__))

static cJSON *record_with(const char *const *env)
{
	expect_output(COMMAND(.argv = steps("arguments", "families"), .env = env), "6\n");
	return read_calls("trace.bin");
}

static struct outcome messages_with(const char *const *env)
{
	struct outcome outcome =
		run_both_with_messages(COMMAND(.argv = steps("arguments", "families"), .env = env));

	cr_assert_str_eq(outcome.out, "6\n");
	return outcome;
}

Test(settings, defaults)
{
	assert_calls(record_with(NULL), ALL_CALLS);
}

Test(settings, empty_values_mean_the_defaults)
{
	assert_calls(calls_with("DIAGTRACE_OUTPUT=", "DIAGTRACE_INCLUDE=", "DIAGTRACE_EXCLUDE=",
				"DIAGTRACE_LEVELS=", "DIAGTRACE_LOG_LEVEL=", "DIAGTRACE_MAX_SIZE="),
		     ALL_CALLS);
}

Test(settings, include_names_and_globs)
{
	assert_calls(calls_with("DIAGTRACE_INCLUDE=dtrsm"), TRSM);
	assert_calls(calls_with("DIAGTRACE_INCLUDE=*scal,?trtrs"), TRTRS, CBLAS_SCAL, "  " SCAL);
}

Test(settings, include_any_letter_case_or_spelling)
{
	assert_calls(calls_with("DIAGTRACE_INCLUDE=DTRS?,lapacke_dtrtrs_work,dscal_"), TRTRS_WORK,
		     "  " TRSM, SCAL);
}

Test(settings, include_families)
{
	assert_calls(calls_with("DIAGTRACE_INCLUDE=blas"), TRSM, CBLAS_SCAL, "  " SCAL);
	assert_calls(calls_with("DIAGTRACE_INCLUDE=lapack"), TRTRS_WORK, "  " TRTRS);
	assert_calls(calls_with("DIAGTRACE_INCLUDE=cblas,lapacke"), TRTRS_WORK, CBLAS_SCAL);
}

/* dtrtrs compares DIAG with N, UPLO with U and TRANS with N. */
Test(settings, include_brings_in_a_helper_by_name)
{
	cJSON *calls = calls_with("DIAGTRACE_INCLUDE=lapack,lsame");

	assert_calls(select_calls(calls, "*trtrs*"), TRTRS_WORK, "  " TRTRS);
	cr_assert_geq(count_calls(calls, "lsame .depth=2"), 3);
	cr_assert_geq(count_calls(calls, "lsame ca=U cb=U .result=1"), 1);
}

Test(settings, exclude_moves_children_up)
{
	assert_calls(calls_with("DIAGTRACE_EXCLUDE=dtrtrs,cblas"), TRTRS_WORK, "  " TRSM, SCAL);
}

Test(settings, exclude_wins)
{
	assert_calls(calls_with("DIAGTRACE_INCLUDE=blas,dscal", "DIAGTRACE_EXCLUDE=dsca?"), TRSM,
		     CBLAS_SCAL);
}

Test(settings, excluding_everything_writes_no_file)
{
	cr_assert_str_eq(messages_with(LIST("DIAGTRACE_EXCLUDE=*")).err, "");
	cr_assert_str_eq(list_folder("."), "");
}

Test(settings, pattern_that_matches_nothing)
{
	assert_one_warning(messages_with(LIST("DIAGTRACE_INCLUDE=dgemmm,dtrsm")), "dgemmm");
	assert_calls(read_calls("trace.bin"), TRSM);
	assert_one_warning(messages_with(LIST("DIAGTRACE_EXCLUDE=blass")), "blass");
	assert_calls(read_calls("trace.bin"), ALL_CALLS);
}

Test(settings, levels)
{
	assert_calls(calls_with("DIAGTRACE_LEVELS=1"), TRTRS_WORK, CBLAS_SCAL);
	assert_calls(calls_with("DIAGTRACE_LEVELS=2"), TRTRS_WORK, "  " TRTRS, CBLAS_SCAL,
		     "  " SCAL);
	assert_calls(calls_with("DIAGTRACE_LEVELS=3"), ALL_CALLS);
	assert_calls(calls_with("DIAGTRACE_LEVELS=4294967297"), ALL_CALLS);
}

Test(settings, levels_count_only_what_is_traced)
{
	assert_calls(calls_with("DIAGTRACE_LEVELS=1", "DIAGTRACE_EXCLUDE=lapacke"), TRTRS,
		     CBLAS_SCAL);
}

Test(settings, levels_recover_from_unwinding_below_them)
{
	expect_output(COMMAND(.argv = steps("escapes", "longjmp longjmp-within"),
			      .env = LIST("DIAGTRACE_LEVELS=1")),
		      "1\n1\n2\n");
	assert_calls(read_calls("trace.bin"), "dgemv .ended=unwound", "ddot n=1", "dgemv",
		     "ddot n=2");
}

Test(settings, quiet_and_error_levels_hide_warnings)
{
	assert_calls(calls_with("DIAGTRACE_LOG_LEVEL=quiet", "DIAGTRACE_LEVELS=x"), ALL_CALLS);
	assert_calls(calls_with("DIAGTRACE_LOG_LEVEL=error", "DIAGTRACE_LEVELS=x"), ALL_CALLS);
	assert_one_warning(messages_with(LIST("DIAGTRACE_LOG_LEVEL=warning", "DIAGTRACE_LEVELS=x")),
			   "DIAGTRACE_LEVELS");
}

Test(settings, quiet_hides_a_failure_to_write)
{
	write_text("file", "");
	cr_assert_str_eq(
		messages_with(LIST("DIAGTRACE_LOG_LEVEL=quiet", "DIAGTRACE_OUTPUT=file/t.bin")).err,
		"");
}

Test(settings, info_and_debug_name_the_trace_and_the_libraries)
{
	for (const char *const *level = LIST("info", "debug"); *level; level++) {
		const char *messages =
			messages_with(LIST(formatted("DIAGTRACE_LOG_LEVEL=%s", *level))).err;

		assert_contains(messages, scratch_path("trace.bin"));
		assert_contains(messages, "libblas.so.3");
		assert_calls(read_calls("trace.bin"), ALL_CALLS);
	}
}

Test(settings, bad_value_or_name_warns_and_leaves_the_default)
{
	static const char *const mistakes[][2] = {
		{"DIAGTRACE_LEVELS", "0"},
		{"DIAGTRACE_LEVELS", "-1"},
		{"DIAGTRACE_LEVELS", "2x"},
		{"DIAGTRACE_MAX_SIZE", "big"},
		{"DIAGTRACE_MAX_SIZE", "-5M"},
		{"DIAGTRACE_MAX_SIZE", "5X"},
		{"DIAGTRACE_MAX_SIZE", "99999999999999G"},
		{"DIAGTRACE_LOG_LEVEL", "loud"},
		{"DIAGTRACE_OUTPUT", "%z.bin"},
		{"DIAGTRACE_OUTPUT", "%q{OPEN.bin"},
		{"DIAGTRACE_OUTPUT", "trace%"},
		{"DIAGTRACE_LEVEL", "1"},
		{"DIAGTRACE_OUTPUTS", "other.bin"},
	};

	for (size_t i = 0; i < COUNT(mistakes); i++) {
		const char *setting = formatted("%s=%s", mistakes[i][0], mistakes[i][1]);
		struct outcome outcome = messages_with(LIST(setting));

		cr_assert(*outcome.err, "%s gave no warning", setting);
		assert_one_warning(outcome, mistakes[i][0]);
		assert_calls(read_calls("trace.bin"), ALL_CALLS);
		cr_assert_eq(remove(scratch_path("trace.bin")), 0);
	}
}

Test(settings, mistake_is_reported_once_in_a_run)
{
	const char *const *argv = LIST("sh", "-c", "\"$0\" dot=1 fork dot=2 parent; \"$0\" dot=3",
				       program_path("process"));

	for (const char *const *setting =
		     LIST("DIAGTRACE_LEVELS=nonsense", "DIAGTRACE_EXCLUDE=nonsense",
			  "DIAGTRACE_OUTPUT=nonsense%z");
	     *setting; setting++)
		assert_one_warning(
			run_both_with_messages(COMMAND(.argv = argv, .env = LIST(*setting))),
			"nonsense");
}
