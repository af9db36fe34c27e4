/* `diag-analyze reduce`. Its totals are held against those of the traces that it was given. */
#include "cuda/cuda_support.h"
#include "support/analyzer.h"
#include "support/summaries.h"

#include <string.h>

static void assert_same_views(const char *reduced, const char *original)
{
	static const char *const views[][3] = {
		{"profile", "--levels", "999"}, {"profile", "--by", "thread"},
		{"profile", "--by", "site"},	{"profile", "--by", "handle"},
		{"shapes", "--levels", "999"},	{"bench", "--levels", "999"},
	};

	for (size_t i = 0; i < COUNT(views); i++) {
		const char *const *view = views[i];
		const char *ours =
			analyze(view[0], view[1], view[2], "--format", "csv", reduced).out;
		const char *theirs =
			analyze(view[0], view[1], view[2], "--format", "csv", original).out;

		cr_assert_gt(count_occurrences(theirs, "\n"), 1);
		cr_assert(strcmp(ours, theirs) == 0, "%.3000s\nand not:\n%.3000s", ours, theirs);
	}
	cr_assert_str_eq(untimed_rows("check", reduced), untimed_rows("check", original));
}

/* Totals cannot tell a pre-empted call from a slow first one, so they mark no outlier. */
static void assert_reduces(const char *input)
{
	forget_waits(input);
	cr_assert_eq(analyze("reduce", "-o", ".once", input).status, 0);
	assert_same_views(".once", input);
	cr_assert_eq(analyze("reduce", "-o", ".twice", ".once").status, 0);
	assert_same_views(".twice", input);
}

static void record_ranks(int count, const char *program, const char *words)
{
	for (int rank = 0; rank < count; rank++)
		run(COMMAND(.argv = steps(program, words), .traced = true,
			    .env = LIST("SLURM_JOB_ID=7", "SLURM_STEP_ID=0",
					formatted("SLURM_NTASKS=%d", count),
					formatted("SLURM_PROCID=%d", rank))));
}

Test(reduce, keeps_totals_and_findings_to_the_last_digit)
{
	run(COMMAND(.argv = steps(
			    "long-run",
			    "solves=20000 singular alphas=50 query=9 solves=3 singular illegal"),
		    .traced = true));
	assert_reduces("trace.bin");
	assert_contains(analyze("check", ".twice").out, "dgesv@20001 ");
	cr_assert_lt(file_size(".once") * 20, file_size("trace.bin"));
}

Test(reduce, of_a_killed_trace_that_had_become_a_summary)
{
	run(COMMAND(.argv = steps("process", "threads=3 dots=70000 stuck-thread die-inside=kill"),
		    .env = LIST("DIAGTRACE_MAX_SIZE=200K"), .traced = true));
	assert_reduces("trace.bin");
	assert_contains(analyze("check", ".twice").out, "the process died in dgemv");
}

Test(reduce, keeps_handles_kernels_and_device_time)
{
	trace_cuda_with(GPU_TIME, "getrf", "2 3 4\n");
	assert_reduces("trace.bin");
}

Test(reduce, keeps_saved_operands_and_the_programs_stack)
{
	require_unwinder();
	run(COMMAND(.argv = steps("long-run", "solves=2 singular"), .traced = true,
		    .env = LIST("DIAGTRACE_CAPTURE=errors", "DIAGTRACE_BACKTRACE=4")));
	assert_reduces("trace.bin");
	assert_contains(analyze("check", ".twice").out, " --data ");
	assert_contains(analyze("check", ".twice").out, "take_step");
}

Test(reduce, keeps_ranks_apart_and_counts_none_twice)
{
	record_ranks(5, "process", "dots=700");
	assert_reduces(".");
	cr_assert_eq(
		analyze("reduce", "-o", "a.bin", "trace.r0.bin", "trace.r1.bin", "trace.r2.bin")
			.status,
		0);
	cr_assert_eq(run_script("\"$0\" reduce trace.r[234].bin | gzip >.b").status, 0);

	struct outcome merged =
		analyze("profile", "--format", "json", "a.bin", ".b", "trace.r4.bin");

	assert_contains(merged.err, "counting it once");
	cr_assert_str_eq(merged.out, analyze("profile", "--format", "json", ".once").out);
	cr_assert_eq(own_calls(".", "ddot"), 3500);
}

Test(reduce, each_rank_of_a_launcher_takes_its_share)
{
	const char *mpiexec = require_command("mpiexec.mpich", "mpich");

	record_ranks(7, "process", "dots=70");
	for (int again = 0; again < 2; again++)
		run_ok(COMMAND(.argv = LIST(mpiexec, "-n", "3", build_path("diag-analyze"),
					    "reduce", "--shard", ".")));
	cr_assert_eq(own_calls("summary.r0.bin", "ddot"), 210);
	cr_assert_eq(own_calls("summary.r2.bin", "ddot"), 140);
	cr_assert_eq(analyze("reduce", "-o", ".all", "summary.r0.bin", "summary.r1.bin",
			     "summary.r2.bin")
			     .status,
		     0);
	assert_same_views(".all", ".");

	struct outcome idle =
		run_ok(COMMAND(.argv = LIST(mpiexec, "-n", "2", build_path("diag-analyze"),
					    "reduce", "--shard", "-o", "part%r", "trace.r0.bin")));

	assert_contains(idle.err, "rank 1 has no file");
	cr_assert(file_exists("part0") && !file_exists("part1"));
}

Test(reduce, damage_costs_one_process_and_is_remembered)
{
	size_t size;

	record_ranks(3, "process", "dots=70");
	analyze("reduce", "-o", ".all", ".");

	char *bytes = read_file(".all", &size);
	char *second = memmem(bytes + 1, size - 1, bytes, 8);

	write_file(".cut", bytes, (size_t)(second - bytes));
	assert_contains(analyze("profile", ".cut").err, "processes are missing");
	memset(second, 0xff, 100);
	write_file(".bad", bytes, size);
	assert_contains(analyze("profile", ".bad").err, "processes are missing");
	cr_assert_eq(own_calls(".bad", "ddot"), 140);

	bytes = read_file("trace.r0.bin", &size);
	write_file(".short", bytes, size - 1000);
	analyze("reduce", "-o", ".reduced", ".short");
	assert_contains(analyze("profile", ".reduced").err, "when it was reduced");
}

Test(reduce, refuses_what_it_cannot_do_and_loses_nothing)
{
	const char *log =
		"MKL_VERBOSE DDOT(4,0x1,1,0x2,1) 1.00us CNR:OFF Dyn:1 FastMM:1 TID:0  NThr:1\n";

	save_sample();
	write_text("log", log);
	write_text("kept", "mine");
	assert_refused(analyze("reduce", "-o", "kept", "log"), "only traces");
	cr_assert_str_eq(read_file("kept", NULL), "mine");
	assert_refused(analyze("reduce", "-o", "trace.bin"), "is an input");
	assert_refused(analyze("reduce", "-o", "no/folder"), "cannot write no/folder");
	assert_refused(analyze("reduce", "--shard", "."), "needs a launcher");
	assert_refused(analyze("reduce", "--select", "dgemm"), "whole trace");
}

Test(reduce, format_2_fixture)
{
	const char *fixture = source_path("tests/fixtures/v2/reduced.bin");

	cr_assert_eq(own_calls(fixture, "ddot"), 140);
	assert_contains(analyze("profile", "--by", "process", fixture).out, "(rank 1)");
}
