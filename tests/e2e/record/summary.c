/* DIAGTRACE_MODE=summary, and a trace that goes on as one at DIAGTRACE_MAX_SIZE. */
#include "cuda/cuda_support.h"
#include "support/summaries.h"

#include <string.h>

#define SMALL_LIMIT "DIAGTRACE_MAX_SIZE=200K"

/* Its error handler returns. */
static const char *preload_openblas(void)
{
	return preloading(
		require_system_file("openblas-pthread/liblapack.so.3", "libopenblas0-pthread"));
}

static struct outcome record(const char *program, const char *words, const char *const *env)
{
	return run(COMMAND(.argv = steps(program, words), .env = env, .traced = true));
}

/* The command runs call by call, as a summary, and with any limit. That must be one which its calls
 * pass, and which leaves the summary room for all its detail. Which calls are only counted
 * differs from run to run, so none is. */
static void assert_summaries_agree(struct command command, const char *limit)
{
	const char *const modes[] = {"DIAGTRACE_MODE=trace", SUMMARY, limit};
	static const char *const views[] = {"profile", "shapes", "check"};
	const char *const *own = command.env;
	const char *expected[3];
	struct outcome first;

	command.traced = true;
	for (size_t mode = 0; mode < 3 && modes[mode]; mode++) {
		command.env = EXTENDED(own, modes[mode], "DIAGTRACE_DETAIL=all");

		struct outcome outcome = run(command);

		first = mode == 0 ? outcome : first;
		cr_assert_eq(outcome.status, first.status);
		cr_assert_eq(strstr(analyze("trace.bin").out, "only as totals") != NULL, mode > 0,
			     "%s", modes[mode]);
		for (size_t view = 0; view < 3; view++) {
			char *rows = untimed_rows(views[view], "trace.bin");

			expected[view] = mode == 0 ? rows : expected[view];
			cr_assert(strcmp(rows, expected[view]) == 0,
				  "%s with %s:\n%.3000s\nand not:\n%.3000s", views[view],
				  modes[mode], rows, expected[view]);
		}
	}
	cr_assert_gt(strlen(expected[0]), 0);
}

Test(summary, counts_what_the_program_did_in_a_small_file)
{
	expect_output(COMMAND(.argv = steps("process", "dots=2100000"), .env = LIST(SUMMARY)),
		      "8400000\n");
	cr_assert_lt(file_size("trace.bin"), 32 * platform_page_size());

	const cJSON *shapes = json_at(analyze_json("shapes", "trace.bin"), "shapes");
	const cJSON *shape;

	cr_assert_eq(cJSON_GetArraySize(shapes), 7);
	cJSON_ArrayForEach(shape, shapes) {
		assert_number(shape, "calls", 300000);
		cr_assert_leq(json_number(shape, "min_ns"), json_number(shape, "mean_ns"));
		cr_assert_leq(json_number(shape, "mean_ns"), json_number(shape, "max_ns"));
	}
	assert_undamaged("trace.bin");

	struct outcome calls = analyze("calls", "--format", "json");

	cr_assert_str_eq(calls.out, "");
	assert_contains(calls.err, "only as totals");
}

Test(summary, a_calls_time_is_in_its_total)
{
	const char *sleeping = preloading("libblas-sleeping.so");

	record("process", "dot=20 dot=20 dot=20", LIST(SUMMARY, sleeping));
	cr_assert_geq(json_number(analyze_json("shapes", "trace.bin"), "shapes.0.total_ns"), 59e6);
	cr_assert_geq(json_number(analyze_json("shapes", "trace.bin"), "shapes.0.min_ns"), 19e6);
}

Test(summary, a_trace_at_its_limit_keeps_its_first_calls_and_all_its_totals)
{
	struct outcome outcome =
		run_both_with_messages(COMMAND(.argv = steps("process", "dots=700000"),
					       .env = LIST("DIAGTRACE_MAX_SIZE=2M")));

	assert_one_warning(outcome, "DIAGTRACE_MAX_SIZE");
	cr_assert_leq(file_size("trace.bin"), 2 << 20);
	cr_assert_gt(assert_dots_in_order(read_calls("trace.bin")), 10000);
	cr_assert_eq(own_calls("trace.bin", "ddot"), 700000);
}

Test(summary, agrees_with_a_trace_of_lapacks_tester)
{
	const char *input = "title\n2\n3 9\n2\n1 9\n1\n2\n2\n1 3\n1 0\n2\n30 "
			    "90\n30.0\nT\nT\nF\nDGE 2\n4 5\nDQR 1\n4\nDPO 1\n3\n";
	const char *tester = require_system_file("lapack/xlintstd", "liblapack-test");

	assert_summaries_agree(
		COMMAND(.argv = LIST(tester), .input = input, .env = reference_backend().env),
		NULL);
}

Test(summary, agrees_with_a_trace_on_openblas)
{
	assert_summaries_agree(
		COMMAND(.argv = steps("long-run", "solves=9000 singular solves=9000"),
			.env = LIST(preload_openblas())),
		"DIAGTRACE_MAX_SIZE=40K");
}

Test(summary, keeps_the_first_errors_and_their_numbers)
{
	assert_summaries_agree(
		COMMAND(.argv = steps("long-run",
				      "solves=5000 singular solves=5000 singular query=9 illegal")),
		SMALL_LIMIT);

	const cJSON *findings =
		json_at(parse_json(analyze("check", "--format", "json").out), "findings");
	const cJSON *finding;
	bool is_found = false;

	cJSON_ArrayForEach(finding, findings)
		if (strstr(json_string(finding, "message"), "info = 2")) {
			assert_json(finding, "{'name':'dgesv','call':5001,'count':2}");
			is_found = true;
		}
	cr_assert(is_found);
}

Test(summary, keeps_the_first_nan)
{
	assert_summaries_agree(
		COMMAND(.argv = steps("faults", "scale=1 heavy scale=1e200 scale=1e200 scale=1"),
			.env = EXTENDED(reference_backend().env, "DIAGTRACE_CHECK=nan")),
		"DIAGTRACE_MAX_SIZE=1K");
	assert_contains(untimed_rows("check", "trace.bin"), "first-nan");
}

Test(summary, keeps_the_call_that_it_died_in)
{
	assert_summaries_agree(COMMAND(.argv = steps("process", "dots=90000 die-inside=kill")),
			       SMALL_LIMIT);
	assert_contains(analyze("check").out, "the process died in dgemv");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 90000);
}

Test(summary, agrees_with_a_trace_of_threads_and_deep_calls)
{
	assert_summaries_agree(
		COMMAND(.argv = steps("process", "dots=900000 threads=4 nest=250 thread-destructor "
						 "atexit stuck-thread")),
		"DIAGTRACE_MAX_SIZE=4M");
}

Test(summary, agrees_with_a_buffered_trace)
{
	assert_summaries_agree(
		COMMAND(.argv = steps("process",
				      "dots=200000 threads=2 nest=100 atexit stuck-thread"),
			.env = LIST(without_mappings())),
		"DIAGTRACE_MAX_SIZE=800K");
	assert_undamaged("trace.bin");
}

Test(summary, agrees_with_a_trace_on_device_time)
{
	assert_summaries_agree(on_standins("steps",
					   "start function=plain launch=30000 getrf gemm=50",
					   LIST(GPU_TIME)),
			       SMALL_LIMIT);
	assert_number(only_named(json_at(analyze_json("profile", "trace.bin"), "profile"),
				 "cuLaunchKernel"),
		      "device_ns", 30000 * 100);
}

Test(summary, a_forked_child_has_totals_of_its_own)
{
	record("process", "dots=7000 fork dots=70 parent dots=7", LIST(SUMMARY));
	cr_assert_eq(own_calls("trace.bin", "ddot"), 7007);
	cr_assert_eq(own_calls(only_file("trace.*.bin"), "ddot"), 70);
}

Test(summary, does_not_grow_with_threads_that_come_and_go)
{
	record("process", "brief-threads=3000", LIST(SUMMARY));
	cr_assert_eq(own_calls("trace.bin", "ddot"), 3000);
	cr_assert_lt(file_size("trace.bin"), 256 * platform_page_size());
	assert_contains(analyze("profile", "--by", "thread").out, "short-lived threads");
}

Test(summary, past_its_limit_real_values_go_first)
{
	record("long-run", "alphas=20000 sizes=5", LIST(SUMMARY));

	const char *rows = untimed_rows("shapes", "trace.bin");

	assert_contains(rows, "args={\"n\":1,\"da\":null,\"incx\":1} calls=3616\n");
	assert_contains(rows, "\"n\":-5,");
}

Test(summary, past_its_limit_shapes_are_pooled_but_not_failures_or_queries)
{
	record("long-run", "sizes=100000 solves=3 singular query=7 query=8", LIST(SUMMARY));
	cr_assert_eq(own_calls("trace.bin", "ddot"), 100000);
	cr_assert_lt(file_size("trace.bin"), 12 << 20);

	struct outcome shapes = analyze("shapes", "--select", "ddot", "--all");

	assert_contains(shapes.out, " 67232 ");
	assert_contains(shapes.out, "ddot (other shapes, pooled)");
	assert_contains(shapes.err, "pooled by function");
	assert_contains(analyze("shapes", "--format", "csv").out, ",device_ns,pooled\n");
	assert_contains(untimed_rows("profile", "trace.bin"), "name=\"dgeqrf\" query=true calls=2");
	assert_contains(analyze("check").out, "dgesv@4 n=2 nrhs=1 lda=2");
	record("long-run", "sizes=70000 solves=4 illegal sizes=9000",
	       LIST(SUMMARY, preload_openblas()));
	assert_contains(analyze("check").out, "dgesv@5 n=2 nrhs=1 lda=1");
}

Test(summary, inner_shapes_do_not_crowd_out_the_programs_own)
{
	record("long-run", "factorings=3000 sizes=3", LIST(SUMMARY, "DIAGTRACE_DETAIL=all"));

	struct outcome own = analyze("shapes", "--levels", "1", "--format", "csv");

	assert_contains(own.err, "pooled by function");
	cr_assert_eq(count_occurrences(own.out, "\ndgetrf,m="), 3000);
	cr_assert_eq(count_occurrences(own.out, "\nddot,n=-"), 3);
}

Test(summary, pooled_rows_and_regions_stop_multiplying_and_totals_stay_exact)
{
	const char *words = "named-steps=30000 singular";

	record("long-run", words, LIST(SUMMARY));
	cr_assert_lt(file_size("trace.bin"), 24 << 20);
	assert_contains(analyze("profile", "--select", "region:(*").out, "region:(others, pooled)");
	assert_contains(analyze("check").out, "dgesv@30001 n=2");
	cr_assert_eq(profiled_calls("trace.bin", "dgetrs"), 30000);
	cr_assert_eq(analyze("reduce", "-o", "reduced").status, 0);
	cr_assert_eq(profiled_calls("reduced", "dgetrf"), 30001);
}

Test(summary, a_long_call_keeps_its_nan_its_operands_and_its_stack)
{
	require_unwinder();

	const char *const *env =
		LIST("DIAGTRACE_CHECK=nan", "DIAGTRACE_CAPTURE=dgetrf@1", "DIAGTRACE_BACKTRACE=3");
	const char *const modes[] = {SUMMARY, "DIAGTRACE_MAX_SIZE=32K"};

	for (size_t i = 0; i < 2; i++) {
		record("long-run", "factor-nan", EXTENDED(env, modes[i]));
		cr_assert_eq(analyze("reduce", "-o", "reduced").status, 0);

		const char *findings = analyze("check", "reduced").out;

		assert_contains(findings, "dgetrf was handed NaN");
		assert_contains(findings, " --data ");
		assert_contains(findings, "take_step");
	}
}

Test(summary, format_2_fixture)
{
	const char *fixture = source_path("tests/fixtures/v2/summary.bin");

	cr_assert_eq(own_calls(fixture, "dgesv"), 3002);
	assert_contains(analyze("check", fixture).out, "dgesv@3001 n=2");
}
