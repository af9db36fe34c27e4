/* Attaching again and again to real programs, whose results must not change. */
#include "jobs.h"
#include "support/subjects.h"

#include <unistd.h>

TestSuite(attach_real, .timeout = 900);

static void assert_unchanged_by_attaching(const char *const *argv, const char *line)
{
	const char *expected = finish_job(start_job(argv));
	assert_contains(expected, "wrong 0 ");
	/* Its two threads never rest. */
	struct job load = job_in("locks");
	/* The first attach loads the library, and the second finds it there. */
	for (int round = 0; round < (is_long_run() ? 100 : 1); round++) {
		struct job job = start_job(argv);
		for (int i = 0; i < 2; i++) {
			const char *report = attach_to(job, "0.2").out;
			assert_contains(report, "When attach arrived\n");
			assert_contains(report, line);
			cr_assert_gt(own_calls("trace.bin", "dgesv"), 0, "%s", report);
			assert_undamaged("trace.bin");
			unlink(scratch_path("trace.bin"));
		}
		cr_assert_str_eq(finish_job(job), expected);
	}
	assert_intact(load);
}

Test(attach_real, python_gives_the_same_results)
{
	assert_unchanged_by_attaching(LIST("env", "OPENBLAS_NUM_THREADS=1", debian_python(),
					   script_path("attach", "rounds.py")),
				      "rounds.py:11 in solve");
}

Test(attach_real, r_gives_the_same_results)
{
	assert_unchanged_by_attaching(
		LIST("env", "OPENBLAS_NUM_THREADS=1", RSCRIPT, script_path("attach", "rounds.R")),
		"diag-bench dgesv --n 80");
}

Test(attach_real, fortran_gives_the_same_results)
{
	leave_out_of_quick_tier();
	assert_unchanged_by_attaching(LIST(program_path("attach-fortran")), "rounds.f90:35");
}

Test(attach_real, a_waiting_python_thread_is_shown_with_its_line)
{
	write_text("wait.py", "import sys\ndef wait():\n    print('ready', flush=True); "
			      "sys.stdin.read()\nwait()\n");
	struct job job = start_job(LIST(debian_python(), "wait.py"));
	const char *report = attach_to(job, "0.2").out;
	assert_contains(rest_of_line(report, "1 thread was"), "from wait.py:3 in wait");
	/* It made no call, so this line comes from the samples. */
	assert_contains(report, "sys.stdin.read()");
	cr_assert_str_empty(finish_job(job));
}

Test(attach_real, a_second_attach_to_a_rank_is_another_run)
{
	struct job ranks[2];
	for (int i = 0; i < 2; i++)
		ranks[i] = start_job(LIST("env", formatted("OMPI_COMM_WORLD_RANK=%d", i),
					  "OMPI_COMM_WORLD_SIZE=2", "PMIX_NAMESPACE=job",
					  "OPENBLAS_NUM_THREADS=1", debian_python(),
					  script_path("attach", "rounds.py")));
	attach_to(ranks[0], "0.1");
	attach_to(ranks[1], "0.1");
	attach_to(ranks[0], "0.1");
	struct outcome outcome = analyze("profile", ".");
	assert_contains(outcome.err, "the newest run (2 traces), and leaving out 1 ");
	assert_contains(outcome.out, " on 2 ranks");
	assert_lacks(analyze("profile", "trace.r0.bin").err, "of the same run");
	for (int i = 1; i >= 0; i--)
		finish_job(ranks[i]);
}
