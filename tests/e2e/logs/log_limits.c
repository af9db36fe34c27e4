/* Text past each stated limit is refused within a cap on memory, and text at the limit is read. */
#include "support/subjects.h"

#define RECORD "echo 'MKL_VERBOSE DDOT(4,0x10,1,0x20,1) 1us'"
#define RECORD_LINE "diag-bench ddot --n 4 --incx 1 --incy 1  # calls="
#define COMMAND_LINE "echo 'diag-bench ddot --n 4'"
#define NO_RECORD "over 1 GiB or 20000000 lines with no record, from line "
#define TREE \
	"echo '------- ENTER rocsolver_dgetrf trace tree -------';" \
	"echo 'rocsolver_getrf_template (m: 3, n: 2, lda: 3)';"

/* The cap on processor time ends a reader that never would, however busy the machine is. */
static struct outcome capped(int mebibytes, const char *writer, const char *reader)
{
	return run(COMMAND(.argv = LIST(
				   "sh", "-c",
				   formatted("(%s) | (ulimit -v %d; ulimit -t 30; exec \"$0\"/%s)",
					     writer, 1024 * mebibytes, reader),
				   build_path(".")),
			   .timeout_s = 300));
}

static struct outcome bench_of(const char *writer)
{
	return capped(64, writer, "diag-analyze bench -");
}

static void shell(const char *script)
{
	run_ok(COMMAND(.argv = LIST("sh", "-c", script)));
}

Test(log_limits, a_line_of_1_mib_is_the_longest)
{
	const char *padded = "printf '%%1048576s\\n%%%ds\\n' \"$(" RECORD ")\" \"$(" RECORD ")\"";
	assert_contains(bench_of(formatted(padded, 1048576)).out, RECORD_LINE "2 ");
	struct outcome outcome = bench_of(formatted(padded, 1048577));
	assert_contains(outcome.out, RECORD_LINE "1 ");
	assert_contains(outcome.err, "lines of over 1 MiB are skipped: 1, first at line 2");
}

Test(log_limits, an_endless_line_is_refused)
{
	assert_refused(capped(64, "true", "diag-analyze /dev/zero"), NO_RECORD "1 on");
	assert_refused(capped(64, "true", "diag-bench -f /dev/zero"), NO_RECORD "1 on");
}

Test(log_limits, a_gzip_bomb_after_a_record_is_refused)
{
	shell("yes '' | head -c 4000000 | gzip >bomb.gz");
	assert_refused(bench_of(RECORD "| gzip; while cat bomb.gz; do :; done"), NO_RECORD "2 on");
}

Test(log_limits, a_gzip_bomb_that_starts_as_a_trace_is_refused)
{
	shell(formatted("head -c 8 '%s' | gzip >bomb.gz; head -c 1000000 /dev/zero | gzip >part;"
			"cat $(yes part | head -n 100) >>bomb.gz",
			source_path("tests/fixtures/v2/summary.bin")));
	assert_refused(capped(64, "true", "diag-analyze bomb.gz"), "grows over 200 times");
}

Test(log_limits, ranks_and_threads)
{
	assert_refused(capped(256, "seq -f '%.0f: i! n' 100001", "diag-analyze -"),
		       ":100001: over 100000 ranks or threads");
	assert_refused(
		capped(256, "seq -f '%.0f: ------- ENTER rocsolver' 100001", "diag-analyze -"),
		":100001: over 100000 ranks or threads");
	assert_refused(capped(256, "seq -f '%.0f MIOpen(HIP): }' 100001", "diag-analyze -"),
		       ":100001: over 100000 ranks or threads");
}

Test(log_limits, a_tree_that_never_ends)
{
	assert_refused(capped(256, TREE "yes '    kernel'", "diag-analyze -"),
		       ":4000002: over 4000000 lines in trees");
}

Test(log_limits, names_of_unknown_functions)
{
	assert_refused(bench_of(TREE "seq -f '    kernel%.0f' 100000"),
		       ":100002: over 100000 distinct names");
	assert_refused(capped(128,
			      "seq -f 'MIOpen(HIP): void miopenF%.0f(){\nMIOpen(HIP): }' 100001",
			      "diag-analyze bench -"),
		       ":200002: over 100000 distinct names");
	assert_contains(bench_of(TREE "printf '    %01024d\\n    %01025d\\n' 1 2").err,
			"3 records used, 1 recognised but not understood (first at line 4)");
}

Test(log_limits, depth_and_words)
{
	assert_contains(bench_of(TREE
				 "for i in $(seq 4 4 248); do printf \"%${i}sk\\n\"; done;"
				 "echo '    k_template (n: 1)' | sed 's/^/'\"$(printf %244s)\"/")
				.err,
			"63 records used, 1 recognised but not understood (first at line 65)");
	assert_contains(
		bench_of("for n in 127 128; do echo diag-bench ddot $(seq -f '--n %.0f' $n);"
			 "done")
			.err,
		"1 record used, 1 recognised but not understood (first at line 2)");
}

Test(log_limits, totals_do_not_wrap_round)
{
	struct outcome outcome = bench_of("yes 'diag-bench ddot --n 4 --incx 1 --incy 1 # "
					  "calls=4611686018427387904' | head -n 4");
	cr_assert_str_eq(outcome.out, RECORD_LINE "4611686018427387904\n");
	assert_contains(outcome.err, "3 recognised but not understood (first at line 2)");
	outcome = bench_of("yes 'MKL_VERBOSE DDOT(4,0x10,1,0x20,1) 9000000000s' | head -n 3");
	cr_assert_str_eq(outcome.out, RECORD_LINE "1 total=9000000000s\n");
}

/* Trying each name against the rest of its line would take minutes. */
Test(log_limits, a_long_line_of_markers_is_read_in_linear_time)
{
	const char *lines = "line=$(yes %s | head -n 100000 | tr -d '\\n');"
			    "for i in $(seq 8); do echo \"$line\"; done; %s";
	assert_contains(bench_of(formatted(lines, "rocblas_", RECORD)).out, RECORD_LINE);
	assert_refused(capped(64, formatted(lines, "diag-bench", "true"), "diag-bench -f -"),
		       "has no line for diag-bench");
}

Test(log_limits, more_logs_than_descriptors)
{
	shell("for i in $(seq 300); do " RECORD " >$i.log; done");
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST("sh", "-c",
					    "ulimit -n 32; ulimit -v 65536; \"$0\" bench *.log",
					    build_path("diag-analyze"))));
	assert_contains(outcome.out, RECORD_LINE "300 ");
}

Test(log_limits, commands_in_a_file)
{
	assert_refused(capped(1024, "yes 'diag-bench ddot --n 4'", "diag-bench -f -"),
		       "-:500001: over 500000 commands");
}

Test(log_limits, diag_bench_says_what_it_could_not_read)
{
	assert_refused(capped(64, COMMAND_LINE "| iconv -t UTF-16", "diag-bench -f -"), "UTF-16");
	struct outcome outcome = capped(64, "printf 'diag-bench ddot --n 123' | gzip | head -c -8",
					"diag-bench -f -");
	assert_refused(outcome, "-:1: it is cut short");
	assert_contains(outcome.err, "the gzip data is cut short");
}

Test(log_limits, a_new_alpha_in_every_call_shares_a_line_only_past_the_limit)
{
	const char *calls = "seq -f 'diag-bench daxpy --n 9 --da %%.0f.5 --incx 1 --incy 1' %d";
	struct outcome many = bench_of(formatted(calls, 200000));

	assert_contains(many.out, "# calls=200000 varies=da\n");
	assert_contains(many.err, "--all keeps them apart");
	cr_assert_eq(count_occurrences(bench_of(formatted(calls, 30000)).out, "# calls=1\n"),
		     30000);
}
