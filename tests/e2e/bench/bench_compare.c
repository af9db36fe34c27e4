/* A file of lines on several libraries. */
#include "bench_command.h"

#include <stdlib.h>
#include <string.h>

static const char mix[] = "diag-bench ddot --n 100  # calls=7 total=1ms\n"
			  "diag-bench ddot --n 55  # calls=2\n"
			  "diag-bench ddot --n 56  # calls=2\n"
			  "diag-bench ddot --n 58  # calls=3\n"
			  "diag-bench ddot --n 200  # calls=1000 level=2\n";

Test(bench_compare, totals_are_of_top_level_lines_that_ran_everywhere)
{
	struct outcome ran =
		bench_lines(mix, "--lib", NETLIB_BLAS, "--lib", FAULTY_LIBRARY, "--format", "json");
	const cJSON *json = parse_json(ran.out);
	double medians[10] = {0};

	cr_assert_eq(ran.status, 1);
	assert_contains(ran.err, "chatter");
	for (int i = 0; i < 10; i++) {
		bool crashed = i == 6 || i == 7;
		cr_assert_str_eq(json_string(json, formatted("results.%d.status", i)),
				 crashed ? "crashed" : "ran");
		if (!crashed)
			medians[i] = json_number(json, formatted("results.%d.median_ns", i));
	}
	cr_assert_eq(json_number(json, "totals.0.projected_ns"), 7 * medians[0] + 3 * medians[3]);
	cr_assert_eq(json_number(json, "totals.1.projected_ns"), 7 * medians[5] + 3 * medians[8]);
	cr_assert_float_eq(json_number(json, "results.5.ratio") * medians[0] / medians[5], 1, 0.01);
	cr_assert_str_eq(cJSON_PrintUnformatted(json_at(json, "left_out")), "[2,3]");
}

Test(bench_compare, the_table_says_what_it_leaves_out)
{
	struct outcome ran = bench_lines(mix, "--lib", NETLIB_BLAS, "--lib", FAULTY_LIBRARY,
					 "--lib", "libnone.so");

	assert_contains(ran.out, "B/A");
	assert_contains(ran.out, "over 2 lines\n");
	assert_contains(ran.out, "1 nested line");
	assert_contains(ran.out, "on every library: lines 2 3.\n");
	assert_contains(ran.out, "Line 2, ddot, on B: crashed: killed by signal 9");
	assert_contains(ran.out, "Line 3, ddot, on B: crashed: the library ended the process");
	cr_assert_eq(count_occurrences(ran.out, "cannot load libnone.so"), 1);
	assert_lacks(ran.err, "\033");
}

static char *calls_in(const char *text)
{
	struct outcome ran = bench_lines(text, "--format", "json", "--lib", NETLIB_BLAS);
	char *calls = "";
	const cJSON *result;

	cr_assert_eq(ran.status, 0, "%s", ran.err);
	cJSON_ArrayForEach(result, json_at(parse_json(ran.out), "results"))
		calls = formatted("%s%s %g %g;", calls, json_string(result, "name"),
				  json_number(result, "args.n"), json_number(result, "calls"));
	return calls;
}

Test(bench_compare, a_file_may_be_saved_in_any_way)
{
	cr_assert_str_eq(
		calls_in("\357\273\277Hello,\r\n\r\ndiag-bench is slow on these. I ran\r\n"
			 "$ diag-bench -f calls.sh --lib a.so\r\nand `diag-bench ddot --n 1`:\r\n"
			 "> diag-bench ddot --n 3 --lib /gone.so  # calls=4\r\n\r\n"
			 "    ./build/diag-bench dnrm2 --n 9  # calls=2"),
		"ddot 3 4;dnrm2 9 2;");
}

Test(bench_compare, a_whole_report_runs_as_its_bench_lines_do)
{
	run_ok(COMMAND(.argv = LIST("ln", "-s", build_path("diag-bench"), "app")));
	const char *report =
		run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "run", "--", "./app",
					    "dnrm2", "--n", "9", "--iters", "2", "--warmup", "0",
					    "--lib", NETLIB_BLAS)))
			.out;

	cr_assert_str_eq(calls_in(report), "dnrm2 9 2;");
}

Test(bench_compare, a_bad_line_costs_only_itself)
{
	struct outcome ran = bench_lines("diag-bench nothing --n 1\ndiag-bench ddot --n 3\n",
					 "--lib", NETLIB_BLAS);

	cr_assert_eq(ran.status, 2);
	assert_contains(ran.err, "-:1: nothing: no such function");
	assert_contains(ran.out, "ddot n=3");
}

Test(bench_compare, thousands_of_lines_fit_in_little_memory)
{
#ifdef __SANITIZE_ADDRESS__
	skip_as_expected(SANITIZED_BUILD, "AddressSanitizer cannot start under ulimit -v");
#endif
	const char *script = "ulimit -v 60000; seq -f 'diag-bench dnrm2 --n %g' 4000 | "
			     "\"$0\" -f - --all --iters 1 --lib \"$1\" --lib \"$1\"";

	assert_contains(run_ok(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-bench"),
						    NETLIB_BLAS)))
				.out,
			"over 4000 lines");
}

Test(bench_compare, a_terminal_sees_progress)
{
	write_text("mix.sh", mix);
	struct outcome ran = run_ok(
		COMMAND(.argv = LIST(require_command("script", "bsdutils"), "-qec",
				     "\"$BENCH\" -f mix.sh --iters 1 --lib \"$BLAS\"", "/dev/null"),
			.env = LIST("TERM=xterm", formatted("BENCH=%s", build_path("diag-bench")),
				    formatted("BLAS=%s", NETLIB_BLAS))));

	assert_contains(ran.out, "[4/5] ddot");
}

/* cat ends only when every process that holds the pipe has. */
Test(bench_compare, workers_die_with_their_parent)
{
	const char *script = "mkfifo pipe; \"$0\" ddot --n 57 --verify --lib \"$1\" 2>pipe & "
			     "{ read worker && kill -9 $! && cat && echo gone; } <pipe";

	cr_assert_str_eq(run_ok(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-bench"),
						     FAULTY_LIBRARY),
					.timeout_s = 20))
				 .out,
			 "gone\n");
}
