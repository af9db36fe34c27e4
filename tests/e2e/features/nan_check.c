/* DIAGTRACE_CHECK=nan and DIAGTRACE_CAPTURE=nan. */
#include "support/replays.h"

#include <string.h>

#define CHECK "DIAGTRACE_CHECK=nan"
#define NAN_IS(state, kind, argument) \
	" .nan.state=" state " .nan.kind=" kind " .nan.argument=" argument

static struct outcome run_case(const char *name, struct backend backend, const char *setting,
			       const char *further_setting)
{
	return run_both_with_messages(
		COMMAND(.argv = LIST(program_path("nans"), name),
			.env = EXTENDED(backend.env, setting, further_setting)));
}

static cJSON *check_case(const char *name)
{
	struct outcome outcome = run_case(name, reference_backend(), CHECK, NULL);
	cr_assert(outcome.status == 0 && !*outcome.err, "%s", outcome.err);
	return read_own_calls("trace.bin");
}

static size_t count_reports(void)
{
	const char *calls = analyze("calls", "trace.bin").out;
	return count_occurrences(calls, " NaN in ") + count_occurrences(calls, " Inf in ");
}

Test(nan_check, tells_the_solve_that_made_one_from_the_call_that_was_handed_it)
{
	assert_calls(check_case("singular"), "dgetrf info=2", "dgetrs" NAN_IS("made", "NaN", "b"),
		     "cblas_ddot" NAN_IS("handed", "NaN", "y"));
	assert_contains(analyze("calls", "trace.bin").out, "(made NaN in b)");
	cr_assert_eq(count_reports(), 2);
}

Test(nan_check, is_off_unless_asked_for)
{
	assert_one_warning(run_case("singular", reference_backend(), "DIAGTRACE_CHECK=nun", NULL),
			   "expected nan");
	cr_assert_eq(count_reports(), 0);
}

Test(nan_check, finds_overflow_in_arrays_scalars_and_results)
{
	assert_calls(check_case("overflow"), "dgemm" NAN_IS("made", "Inf", "c"),
		     "dgemm" NAN_IS("handed", "NaN", "alpha"),
		     "cblas_sdot" NAN_IS("made", "Inf", "result"),
		     "cblas_zdotu_sub" NAN_IS("made", "Inf", "dotu"),
		     "cblas_drotm" NAN_IS("returned", "Inf", "y"));
}

Test(nan_check, leaves_lapacks_own_calls_alone_when_lapack_is_not_recorded)
{
	run_case("singular", reference_backend(), CHECK, "DIAGTRACE_EXCLUDE=lapack");
	cr_assert_gt(count_calls(read_own_calls("trace.bin"), "dtrsm"), 0);
	cr_assert_eq(count_reports(), 1);
}

Test(nan_check, stays_within_operands_that_end_at_a_guard_page)
{
	assert_calls(check_case("guarded"), "dgemm x4", "cblas_dgemv", "dgemm x2",
		     "cblas_dasum x2");
	cr_assert_eq(count_reports(), 0);
}

Test(nan_check, ignores_queries_workspaces_and_unwritten_outputs)
{
	assert_calls(check_case("unwritten"), "dsyev lwork=-1", "dsyev info=-8", "dgesvd info=0",
		     "dsygv info=3");
	cr_assert_eq(count_reports(), 0);
}

Test(nan_check, raises_no_exception)
{
	assert_calls(check_case("signalling"), "cblas_dcopy" NAN_IS("handed", "NaN", "x"));
}

static const cJSON *skip_clean_call(const cJSON *call)
{
	cr_assert(call && !json_find(call, "nan"), "%s", cJSON_PrintUnformatted(call));
	return call ? call->next : NULL;
}

Test(nan_check, scans_exactly_what_the_reference_library_reads)
{
	char *lines = run_ok(COMMAND(.argv = LIST(program_path("planted_nans")), .traced = true,
				     .env = EXTENDED(reference_backend().env, CHECK,
						     "DIAGTRACE_LEVELS=1")))
			      .out;
	const cJSON *call = read_calls("trace.bin")->child;
	for (char *line; (line = strsep(&lines, "\n")) && *line;) {
		const char *form = cJSON_PrintUnformatted(call);
		cr_assert(strchr(line, '0') && strchr(line, '1'), "%s", form);
		call = skip_clean_call(call);
		char *scanned = formatted("%s", line);
		for (char *mark = scanned; *mark; mark++, call = call->next) {
			call = skip_clean_call(call);
			const char *state = cJSON_GetStringValue(json_find(call, "nan.state"));
			*mark = (char)(!state ? '0' : strcmp(state, "handed") == 0 ? '1' : '!');
		}
		cr_expect(strcmp(scanned, line) == 0, "%s\nread    %s\nscanned %s", form, line,
			  scanned);
	}
	cr_assert_null(call);
}

Test(nan_check, the_saved_inputs_make_the_same_nan)
{
	struct outcome outcome =
		run_case("singular", openblas_backend(), "DIAGTRACE_CAPTURE=nan", NULL);
	cr_assert_str_eq(list_folder("."), "trace.bin trace.cblas_ddot.1.npz trace.dgetrs.1.npz");
	const char *line = json_string(parse_json(analyze("check", "--format", "json").out),
				       "findings.0.command");
	struct outcome replay = run_line(formatted("%s --iters 2 --format json", line));
	cr_assert_str_eq(json_string(parse_json(replay.out), "results.0.checksum"), outcome.out);
}

Test(nan_check, only_the_first_call_to_be_handed_one_is_saved)
{
	const char *script =
		"import numpy as np; x = np.ones(9); x @ x; x[1] = np.nan; x @ x; x @ x";

	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		       .env = LIST("DIAGTRACE_CAPTURE=nan")));
	cr_assert_str_eq(list_folder("."), "trace.bin trace.cblas_ddot.2.npz");
}

Test(nan_check, failures_and_nans_are_saved_together)
{
	run_case("singular", reference_backend(), "DIAGTRACE_CAPTURE=nan,errors", NULL);
	cr_assert_str_eq(list_folder("."),
			 "trace.bin trace.cblas_ddot.1.npz trace.dgetrf.1.npz trace.dgetrs.1.npz");
}

/* That perturbation fills each new allocation with ones, which read as NaNs. */
static void assert_healthy(const char *const *argv, const char *input)
{
	const struct backend backends[] = {reference_backend(), openblas_backend()};
	for (size_t i = 0; i < COUNT(backends); i++) {
		run_ok(COMMAND(.argv = argv, .input = input, .traced = true,
			       .env = EXTENDED(backends[i].env, CHECK, "DIAGTRACE_LEVELS=2",
					       "MALLOC_PERTURB_=256")));
		cr_assert_eq(count_reports(), 0);
	}
}

Test(nan_check, healthy_numpy_and_scipy)
{
	assert_healthy(LIST(debian_python(), script_path("real", "solvers.py")), NULL);
}

Test(nan_check, healthy_r)
{
	assert_healthy(LIST(RSCRIPT, script_path("real", "solvers.R")), NULL);
}

Test(nan_check, healthy_octave)
{
	assert_healthy(LIST(OCTAVE, script_path("real", "solvers.m")), NULL);
}

Test(nan_check, healthy_netlib_tester)
{
	const char *input = read_file(require_system_file("blas/dblat3.in", "libblas-test"), NULL);
	assert_healthy(LIST(require_system_file("blas/xblat3d", "libblas-test")), input);
}
