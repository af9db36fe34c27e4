/* Tiny nested calls are counted, and not recorded one by one. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/installed.h"
#include "support/summaries.h"

#define ALL "DIAGTRACE_DETAIL=all"
#define ROUNDS 5000
#define SOLVE "solve=5000"
#define DGETRS "profile.0.children.0"

static struct outcome trace(const char *words, const char *const *env)
{
	unlink(scratch_path("trace.bin"));
	return run(COMMAND(.argv = steps("tiny-calls", words), .env = env, .traced = true));
}

/* Gives the number of counted calls, and checks that each node's time holds its children's. */
static double check_times(const cJSON *nodes, double *total_ns)
{
	const cJSON *node;
	double counted = 0;

	cJSON_ArrayForEach(node, nodes) {
		double nested_ns = 0;

		counted += check_times(json_at(node, "children"), &nested_ns);
		cr_assert_eq(json_number(node, "total_ns"),
			     json_number(node, "self_ns") + nested_ns, "%s",
			     json_string(node, "name"));
		*total_ns += json_number(node, "total_ns");
		if (json_find(node, "counted_calls")) {
			assert_json(node, "{'estimated':true}");
			counted += json_number(node, "counted_calls");
		}
	}
	return counted;
}

static double counted_calls(const char *input)
{
	const cJSON *profile = analyze_json("profile", input);
	double total_ns = 0;

	return check_times(json_at(profile, "profile"), &total_ns);
}

/* Each call path must have the count that it has when every call is recorded. Leaves the trace of
 * the default run in trace.bin. */
static void assert_counts_agree(struct command command)
{
	struct command whole = command;

	whole.env = EXTENDED(command.env, ALL);
	whole.traced = command.traced = true;
	unlink(scratch_path("trace.bin"));

	int status = run(whole).status;
	char *expected = untimed_rows("profile", "trace.bin");

	cr_assert_eq(counted_calls("trace.bin"), 0);
	unlink(scratch_path("trace.bin"));
	cr_assert_eq(run(command).status, status);
	cr_assert_str_eq(untimed_rows("profile", "trace.bin"), expected);
	cr_assert_gt(counted_calls("trace.bin"), 0);
}

static void agree_on(const char *words)
{
	assert_counts_agree(COMMAND(.argv = steps("tiny-calls", words)));
}

Test(counted_calls, counts_are_exact_and_the_trace_stays_small)
{
	cr_assert_eq(trace("solve=200000", NULL).status, 0);
	assert_undamaged("trace.bin");
	cr_assert_lt(file_size("trace.bin"), 1 << 20);

	const cJSON *dgetrs = json_at(analyze_json("profile"), DGETRS);

	assert_json(dgetrs, "{'name':'dgetrs','calls':200000,'estimated':true}");
	cr_assert_eq(cJSON_GetArraySize(json_at(dgetrs, "children")), 4);
	for (const char *const *name = LIST("dscal", "dlange", "dlascl", "dorgqr"); *name; name++)
		assert_number(only_named(json_at(dgetrs, "children"), *name), "calls", 200000);
	assert_json(only_named(json_at(dgetrs, "children"), "dorgqr"), "{'query':true}");
	cr_assert_gt(counted_calls("trace.bin"), 800000);
}

Test(counted_calls, agree_with_a_whole_trace_of_lapacks_tester)
{
	const char *input = "title\n3\n2 5 9\n3\n1 5 9\n1\n2\n2\n1 3\n1 0\n2\n30 "
			    "90\n30.0\nT\nT\nT\nDGE 11\nDQR 8\nDPO 9\n";
	const char *tester = require_system_file("lapack/xlintstd", "liblapack-test");

	assert_counts_agree(
		COMMAND(.argv = LIST(tester), .input = input, .env = reference_backend().env));
}

Test(counted_calls, agree_after_sigkill_inside_real_lapack_calls_and_counted_ones)
{
	assert_counts_agree(COMMAND(.argv = steps("small_solves", "2 1500 kill")));
	agree_on("late=send=9 " SOLVE);
	cr_assert_eq(profiled_calls("trace.bin", "dscal"), ROUNDS - 2);
	cr_assert_eq(profiled_calls("trace.bin", "dlange"), ROUNDS - 3);
}

Test(counted_calls, agree_in_summaries_threads_and_regions_and_under_a_limit_on_levels)
{
	const char *const *argv = steps("tiny-calls", "begin=outer " SOLVE " threads=2000");

	assert_counts_agree(COMMAND(.argv = argv));
	assert_counts_agree(COMMAND(.argv = argv, .env = LIST(SUMMARY)));
	assert_counts_agree(COMMAND(.argv = argv, .env = LIST("DIAGTRACE_LEVELS=2")));
}

Test(counted_calls, agree_whatever_happens_inside_one)
{
	agree_on("late=sums=3 " SOLVE);
	agree_on("late=interrupt " SOLVE);
	agree_on("late=region=inner " SOLVE);
	agree_on("late=pause " SOLVE);
	agree_on("late=end-thread threads=3000");
	assert_count(read_calls("trace.bin"), "dgetrs .ended=unwound", 3);
	agree_on("late=jump " SOLVE);
	assert_count(read_calls("trace.bin"), "dgetrs n=2 .ended=unwound", 1);
}

Test(counted_calls, a_child_does_not_add_to_its_parents_counts)
{
	cr_assert_eq(trace("late=fork " SOLVE, NULL).status, 0);

	const char *child = only_file("trace.*.bin");

	cr_assert_eq(profiled_calls(child, "dlange"), 3);
	cr_assert_eq(unlink(scratch_path(child)), 0);
	cr_assert_eq(profiled_calls("trace.bin", "dlange"), ROUNDS);
}

Test(counted_calls, the_programs_own_calls_are_always_recorded)
{
	trace("late=sums=3000 " SOLVE " sums=3000", NULL);
	assert_count(read_own_calls("trace.bin"), "dasum n=1 incx=1", 3000);
}

Test(counted_calls, a_long_call_is_recorded_with_its_caller)
{
	agree_on("late=lengthen " SOLVE);

	const cJSON *long_calls = select_calls(read_calls("trace.bin"), "dscal n=200000 .depth=2");

	cr_assert_eq(cJSON_GetArraySize(long_calls), 1);
	cr_assert_null(json_find(long_calls, "0.estimated"));
	cr_assert_gt(json_number(long_calls, "0.duration_ns"), 10000);
}

Test(counted_calls, a_failure_is_recorded_with_its_arguments)
{
	agree_on("late=fail=-3 " SOLVE);
	assert_count(read_calls("trace.bin"), "dgetrs trans=N n=2 nrhs=1 lda=2 ldb=2 info=-3", 1);
}

Test(counted_calls, a_nan_in_nested_scalars_is_found_after_many_healthy_calls)
{
	agree_on("late=poison " SOLVE);
	assert_count(read_calls("trace.bin"), "dlascl m=2 n=2 info=-4 .depth=2", 1);
	assert_contains(unwrapped(analyze("check").out), "dlange returned NaN");
}

Test(counted_calls, a_crash_names_the_programs_call)
{
	cr_assert_eq(trace("late=send=11 " SOLVE, NULL).status, -SIGSEGV);
	assert_count(read_own_calls("trace.bin"), "dgesv n=2 .ended=unfinished", 1);
	assert_contains(analyze("check").out, "dgesv");
}

Test(counted_calls, operand_capture_and_live_text_see_every_call)
{
	trace(SOLVE, LIST("DIAGTRACE_CAPTURE=dscal@4321"));

	const cJSON *calls = select_calls(read_calls("trace.bin"), "dscal");

	cr_assert_eq(cJSON_GetArraySize(calls), ROUNDS);
	cr_assert(file_exists(json_string(calls, "4320.data")));
	cr_assert_eq(count_occurrences(trace(SOLVE, LIST("DIAGTRACE_LAYER=trace")).err, "dscal"),
		     ROUNDS);
}

Test(counted_calls, a_file_that_takes_the_traces_place_is_left_alone)
{
	for (int size = 0; size <= 1 << 20; size += 1 << 20) {
		const char *words = formatted("late=overwrite=%d " SOLVE, size);

		cr_assert_eq(trace(words, NULL).status, 0);
		cr_assert_eq(file_size("trace.bin"), size);
		cr_assert_eq(strspn(read_file("trace.bin", NULL), "x"), size);
	}
}

Test(counted_calls, views_say_what_was_counted_and_estimated)
{
	trace(SOLVE, NULL);
	assert_count(read_calls("trace.bin"), "dgesv .counted_inside=true", 1);
	assert_contains(analyze("calls").out, "(tiny calls inside were only counted)");
	assert_contains(analyze("calls").err, ALL);
	assert_contains(analyze("profile").out, "~ Only counted");
	assert_contains(analyze("profile", "--format", "csv").out, ",counted_calls,estimated,");
	assert_contains(analyze("shapes").out, "dscal (tiny calls, only counted) (time estimated)");
	cr_assert_eq(calls_named(json_at(analyze_json("shapes"), "shapes"), "dscal"), ROUNDS);
	assert_contains(rest_of_line(analyze("bench").out, "diag-bench dscal "), " partial=1");
	assert_lacks(rest_of_line(analyze("bench").out, "diag-bench dgesv "), "partial");
	assert_contains(analyze("bench").err, "only counted");
	assert_contains(analyze("export", "--format", "chrome").err, "only counted");
	assert_contains(analyze("export", "--format", "folded", "--weight", "calls").out,
			"dgesv;dgetrs;dscal 5000\n");
	assert_contains(analyze("export", "--format", "html").out, "\"estimated\":true");
}

Test(counted_calls, reducing_keeps_counts_times_and_marks)
{
	trace(SOLVE, NULL);
	cr_assert_eq(analyze("reduce", "-o", "reduced").status, 0);
	cr_assert_str_eq(cJSON_Print(json_at(analyze_json("profile", "reduced"), "profile")),
			 cJSON_Print(json_at(analyze_json("profile", "trace.bin"), "profile")));
	cr_assert_str_eq(untimed_rows("shapes", "reduced"), untimed_rows("shapes", "trace.bin"));
}

Test(counted_calls, diff_finds_no_change_between_counted_and_recorded_calls)
{
	trace(SOLVE, LIST(ALL, "DIAGTRACE_OUTPUT=all.bin"));
	trace(SOLVE, NULL);

	struct outcome outcome = analyze("diff", "--metric", "calls", "--fail-above", "0",
					 "--format", "csv", "all.bin", "trace.bin");

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_lacks(outcome.out, "n=1");
}

Test(counted_calls, the_setting_and_its_flag)
{
	const char *program = program_path("tiny-calls");

	assert_one_warning(trace(SOLVE, LIST("DIAGTRACE_DETAIL=some")), "expected auto or all");
	assert_refused(analyze("run", "--detail", "some", "--", program), "expected auto|all");
	cr_assert_eq(analyze("run", "--detail", "all", "--", program, "solve=1000").status, 0);
	assert_count(read_calls("trace.bin"), "dscal n=1", 1000);
}

/* It recorded `late=fail=-3 solve=1000`. */
Test(counted_calls, format_3_fixture)
{
	const char *fixture = source_path("tests/fixtures/v3/counted.bin");

	assert_undamaged(fixture);
	assert_json(json_at(analyze_json("profile", fixture), DGETRS),
		    "{'name':'dgetrs','calls':1000,'estimated':true}");
	cr_assert_eq(profiled_calls(fixture, "dlascl"), 1000);
	cr_assert_gt(counted_calls(fixture), 3000);
	assert_count(read_calls(fixture), "dgetrs info=-3 .estimated=true", 1);
}
