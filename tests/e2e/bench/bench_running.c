/* How diag-bench gets through its lines: hangs, interruptions, thread counts and repeated flags. */
#include "bench_command.h"

#include <string.h>

/* The faulty library prints its worker's number at n = 57, and then hangs. */
static const char with_hang[] = "diag-bench ddot --n 3\n"
				"diag-bench ddot --n 57\n"
				"diag-bench ddot --n 4\n";

#define bench(...) run(COMMAND(.argv = LIST(build_path("diag-bench"), __VA_ARGS__)))

Test(bench_running, a_line_that_hangs_costs_only_itself)
{
	struct outcome ran = bench_lines(with_hang, "--lib", FAULTY_LIBRARY, "--timeout", "2",
					 "--format", "json");
	const cJSON *json = parse_json(ran.out);

	cr_assert_eq(ran.status, 1);
	assert_string(json, "results.0.status", "ran");
	assert_string(json, "results.1.status", "failed");
	assert_contains(json_string(json, "results.1.message"), "timed out after 2 s");
	assert_unknown(json, "results.1.checksum");
	assert_string(json, "results.2.status", "ran");
	assert_json(json_at(json, "left_out"), "[2]");
}

Test(bench_running, a_reference_that_hangs_costs_only_the_check)
{
	struct outcome ran = bench_lines(with_hang, "--lib", NETLIB_BLAS, "--reference",
					 FAULTY_LIBRARY, "--timeout", "2");

	cr_assert_eq(count_occurrences(ran.out, "  time  "), 3);
	cr_assert_eq(count_occurrences(ran.out, "verify    passed"), 2);
	assert_contains(ran.out, "not verified: the check did not finish: timed out");
	assert_contains(ran.err, "1 of 3 results could not be verified");
}

/* Sends the signal once a worker hangs. cat ends only when every process that holds the pipe has.
 */
static const char *output_when_ended(const char *signal_name, int status,
				     const char *const *options)
{
	const char *script = "signal=$1; shift; rm -f pipe; mkfifo pipe; "
			     "\"$0\" -f lines --iters 1 \"$@\" >out 2>pipe & "
			     "{ read worker && kill -$signal $! && cat; } <pipe; wait $!";

	write_text("lines", with_hang);
	struct outcome ran =
		run(COMMAND(.argv = joined_lists(
				    LIST("sh", "-c", script, build_path("diag-bench"), signal_name),
				    options),
			    .timeout_s = 60));
	cr_assert_eq(ran.status, status, "%d: %s", ran.status, ran.err);
	return read_file("out", NULL);
}

Test(bench_running, a_kill_loses_no_result_and_leaves_no_worker)
{
	const char *const *both = LIST("--lib", NETLIB_BLAS, "--lib", FAULTY_LIBRARY);

	assert_contains(output_when_ended("KILL", 137, LIST("--lib", FAULTY_LIBRARY)), "ddot n=3");
	for (const char *const *format = LIST("json", "csv"); *format; format++)
		cr_assert_eq(
			count_occurrences(
				output_when_ended("KILL", 137, EXTENDED(both, "--format", *format)),
				**format == 'j' ? "\"ran\"" : ",ran,"),
			4);
	const char *table = output_when_ended("KILL", 137, both);
	assert_contains(table, "ddot n=3");
	cr_assert_eq(table[strlen(table) - 1], 's', "the second row lacks its first time: %s",
		     table);
}

Test(bench_running, a_request_to_end_leaves_whole_json)
{
	const cJSON *json = parse_json(
		output_when_ended("TERM", 143, LIST("--lib", FAULTY_LIBRARY, "--format", "json")));

	cr_assert_eq(cJSON_GetArraySize(json_at(json, "results")), 1);
	assert_json(json_at(json, "left_out"), "[2,3]");
}

Test(bench_running, more_libraries_than_are_kept_alive)
{
	char *lines = "";
	for (int i = 0; i < 24; i++)
		lines = formatted("%sdiag-bench ddot --n 3 --lib %.*s%s\n", lines, i % 12,
				  "////////////", NETLIB_BLAS);

	assert_contains(bench_lines(lines, "--guard").out, "over 24 lines");
}

Test(bench_running, results_that_cannot_be_written_are_an_error)
{
	for (const char *const *to = LIST(">/dev/full", ">&-", "--emit-c >/dev/full"); *to; to++)
		assert_refused(
			run(COMMAND(.argv = LIST("sh", "-c", formatted("\"$0\" ddot --n 3 %s", *to),
						 build_path("diag-bench")))),
			"cannot write");
}

Test(bench_running, each_thread_count_reaches_the_library)
{
	run_ok(COMMAND(.argv = LIST("cc", "-shared", "-fPIC", "-xc", "-", "-o", "libcount.so"),
		       .input =
			       "#include <stdlib.h>\n"
			       "double ddot_(void) { return atoi(getenv(\"OMP_NUM_THREADS\")); }"));
	struct outcome ran =
		bench("ddot", "--n", "3", "--iters", "1", "--threads", "1", "--threads", "2",
		      "--lib", NETLIB_BLAS, "--lib", "./libcount.so", "--format", "json");
	const cJSON *json = parse_json(ran.out);

	cr_assert_eq(ran.status, 0, "%s", ran.err);
	for (int i = 0; i < 4; i++) {
		assert_number(json, formatted("results.%d.threads", i), 1 + i % 2);
		assert_number(json, formatted("totals.%d.threads", i), 1 + i % 2);
		assert_string(json, formatted("totals.%d.lib", i),
			      i < 2 ? NETLIB_BLAS : "./libcount.so");
	}
	assert_number(json, "results.2.outputs.result", 1);
	assert_number(json, "results.3.outputs.result", 2);
}

Test(bench_running, thread_counts_make_a_table)
{
	struct outcome ran =
		bench("ddot", "--n", "3", "--iters", "1", "--threads", "1", "--threads", "9999");

	assert_contains(ran.out, "A  1 thread\nB  9999 threads\n");
	assert_contains(ran.out, "B/A");
	assert_contains(ran.err, "--threads 9999 is more than the processors available");
}

Test(bench_running, nothing_repeated_is_dropped_in_silence)
{
	struct outcome ran =
		bench_once("ddot", "--n", "3", "--seed", "2", "--n", "4", "--seed", "5");

	assert_contains(ran.out, "ddot n=4");
	assert_contains(ran.err, "--n 3 is replaced by --n 4; --seed 2 is replaced by --seed 5\n");
	assert_contains(bench_lines("diag-bench ddot --n 3 --n 4", "--guard").err,
			"-:1: only --lib");
	assert_refused(bench_once("-f", "a", "-f", "b"), "only one file");
	ran = bench_lines("diag-bench ddot --n 3 --threads 1 --threads 2", "--guard");
	cr_assert_eq(ran.status, 2);
	assert_contains(ran.err, "-:1: to compare, repeat");
	assert_refused(bench_once("ddot", "--n", "3", "--timeout", "0"), "seconds above 0");
}

Test(bench_running, only_commands_that_are_left_out_are_mentioned)
{
	const char *report = "Costliest calls\ndiag-bench ddot --n 3  # calls=1\n";

	cr_assert_str_empty(bench_lines(report, "--guard").err);
	assert_contains(
		bench_lines(formatted("%s./rocblas-bench -f gemm\n", report), "--guard").err,
		"left out 1 line not for diag-bench");
	cr_assert_eq(bench_lines(formatted("%sdiag-bench ddot -n 4\n", report), "--guard").status,
		     2);
}

Test(bench_running, verify_takes_scalars_from_saved_operands)
{
	struct outcome ran =
		bench_once("dgetrs", "--data", source_path("tests/fixtures/v1/dgetrs.npz"), "--lib",
			   OPENBLAS_FILE, "--verify");

	cr_assert_eq(ran.status, 0, "%s", ran.err);
	assert_contains(ran.out, "verify    passed: b against the reference");
}

Test(bench_running, verifying_nothing_is_no_success)
{
	struct outcome ran = bench_once("dsytrf", "--n", "5", "--verify");

	cr_assert_eq(ran.status, 3);
	assert_contains(ran.err, "1 of 1 result could not be verified");
	assert_refused(bench_once("ddot", "--n", "3", "--verify", "--emit-c"), "--verify");
}
