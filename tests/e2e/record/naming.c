/* Which file a process writes. */
#include <sys/stat.h>
#include <unistd.h>

#include "support/subjects.h"

static pid_t record(const char *words, const char *const *env)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = steps("process", words), .env = env, .traced = true));

	cr_assert_str_eq(outcome.err, "");
	return outcome.pid;
}

static void assert_holds(const char *file, int tag)
{
	assert_calls(read_calls(file), formatted("ddot n=%d" BLAS, tag));
}

Test(naming, no_earlier_trace_is_deleted)
{
	for (int run = 1; run <= 7; run++)
		record(formatted("dot=%d", run), NULL);
	cr_assert_eq(count_occurrences(list_folder("."), "trace"), 7);
	assert_holds("trace.bin", 7);
	assert_holds("trace.bin.old", 6);
	for (int run = 1; run <= 5; run++)
		assert_holds(formatted("trace.bin.old.%d", run), run);
}

Test(naming, killed_run_counts_as_finished)
{
	run(COMMAND(.argv = steps("process", "die-inside=kill"), .traced = true));
	record("dot=2", NULL);
	cr_assert_str_eq(list_folder("."), "trace.bin trace.bin.old");
	assert_holds("trace.bin", 2);
}

static struct outcome record_with_messages(const char *words, const char *const *env)
{
	return run_ok(COMMAND(.argv = steps("process", words), .env = env, .traced = true));
}

Test(naming, file_that_is_no_trace_stays_and_the_new_trace_is_the_default_input)
{
	write_text("trace.bin", "mine");
	assert_one_warning(record_with_messages("dot=1", NULL), "trace.bin is not a trace");
	cr_assert_str_eq(read_file("trace.bin", NULL), "mine");
	assert_holds(only_file("trace.*.bin"), 1);
	assert_contains(analyze("calls").out, "ddot n=1");
}

Test(naming, older_names_that_hold_other_files_are_passed_over)
{
	write_text("trace.bin.old", "mine");
	write_text("trace.bin.old.1", "mine too");
	record("dot=1", NULL);
	record("dot=2", NULL);
	cr_assert_str_eq(read_file("trace.bin.old", NULL), "mine");
	cr_assert_str_eq(read_file("trace.bin.old.1", NULL), "mine too");
	assert_holds("trace.bin.old.2", 1);
	assert_holds("trace.bin", 2);
}

Test(naming, empty_file_is_filled_only_if_the_user_named_it)
{
	record("create=trace.bin dot=1", NULL);
	cr_assert_eq(file_size("trace.bin"), 0);
	assert_holds(only_file("trace.*.bin"), 1);
	write_text("made-by-mktemp", "");
	record("dot=2", LIST("DIAGTRACE_OUTPUT=made-by-mktemp"));
	assert_holds("made-by-mktemp", 2);
}

Test(naming, our_own_commands_leave_the_users_run_alone)
{
	const char *const *const commands[] = {
		LIST(build_path("diag-bench"), "ddot", "--n", "4"),
		LIST(build_path("diag-analyze"), "sysinfo"),
	};

	record("dot=1", NULL);
	record("dot=2", LIST("DIAGTRACE_OUTPUT=ranks/", "PMI_RANK=1", "PMI_SIZE=2"));
	for (size_t i = 0; i < 2; i++) {
		run_ok(COMMAND(.argv = commands[i], .traced = true));
		run_ok(COMMAND(.argv = commands[i], .env = LIST("DIAGTRACE_OUTPUT=ranks/"),
			       .traced = true));
	}
	cr_assert_str_eq(list_folder("."), "ranks trace.bin");
	cr_assert_str_eq(list_folder("ranks"), "trace.r1.bin");
	assert_holds("trace.bin", 1);
	assert_contains(analyze("run", "--", build_path("diag-bench"), "ddot", "--n", "4").out,
			"BLAS and LAPACK, ");
}

static size_t looks_at_names_in(int execs)
{
	char *words = "dot=1";

	for (int i = 0; i < execs; i++)
		words = formatted("%s exec dot=1", words);
	run_ok(COMMAND(.argv = joined_lists(LIST(require_command("strace", "strace"), "-o", "log",
						 "-e", "trace=%file", "-E",
						 formatted("LD_PRELOAD=%s", platform_tracer())),
					    steps("process", words)),
		       .env = LIST(formatted("DIAGTRACE_OUTPUT=%d/", execs))));
	cr_assert_eq(count_occurrences(list_folder(formatted("%d", execs)), ".bin"), execs + 1U);
	return count_occurrences(read_file("log", NULL), "/trace.");
}

Test(naming, a_chain_of_execs_does_not_try_every_earlier_name)
{
	cr_assert_lt(looks_at_names_in(128), 16 * looks_at_names_in(16));
}

Test(naming, run_without_calls_leaves_the_last_trace_alone)
{
	record("dot=1", NULL);
	record("", NULL);
	cr_assert_str_eq(list_folder("."), "trace.bin");
	assert_holds("trace.bin", 1);
}

Test(naming, later_process_of_the_same_run_adds_its_pid)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST("sh", "-c", "\"$0\" dot=1; exec \"$0\" dot=2",
					    program_path("process")),
			       .traced = true));

	cr_assert_str_eq(list_folder("."), formatted("trace.%d.bin trace.bin", outcome.pid));
	assert_holds("trace.bin", 1);
	assert_holds(only_file("trace.*.bin"), 2);
}

Test(naming, live_process_of_another_run_keeps_its_file)
{
	const char *words = formatted("dot=1 'shell=env -u DIAGTRACE_RUN %s dot=2' dot=3",
				      program_path("process"));

	assert_one_warning(record_with_messages(words, NULL), "belongs to another run");
	assert_contains(analyze("calls").out, "ddot n=2");
	assert_calls(read_calls("trace.bin"), "ddot n=1" BLAS, "ddot n=3" BLAS);
	assert_holds(only_file("trace.*.bin"), 2);
	cr_assert_not(file_exists("trace.bin.old"));
}

Test(naming, processes_starting_together_never_share_or_lose_a_file)
{
	record("dot=1", NULL);
	run_ok(COMMAND(.argv = LIST("sh", "-c", "for i in $(seq 24); do \"$0\" dot=2 & done; wait",
				    program_path("process")),
		       .traced = true));
	cr_assert_eq(count_occurrences(list_folder("."), ".bin"), 25, "%s", list_folder("."));
	assert_holds("trace.bin.old", 1);
	assert_calls(read_calls("."), "ddot n=2 x24" BLAS);
}

Test(naming, ranks_of_each_launcher)
{
	record("dot=1", LIST("OMPI_COMM_WORLD_RANK=0", "OMPI_COMM_WORLD_SIZE=4"));
	record("dot=2", LIST("PMI_RANK=1", "PMI_SIZE=4"));
	record("dot=3", LIST("RANK=2", "WORLD_SIZE=4"));
	record("dot=4",
	       LIST("SLURM_PROCID=3", "SLURM_NTASKS=4", "SLURM_JOB_ID=7", "SLURM_STEP_ID=0"));
	cr_assert_str_eq(list_folder("."), "trace.r0.bin trace.r1.bin trace.r2.bin trace.r3.bin");
	for (int rank = 0; rank < 4; rank++)
		assert_holds(formatted("trace.r%d.bin", rank), rank + 1);
}

Test(naming, batch_scripts_and_jobs_of_one_are_not_ranks)
{
	record("dot=1", LIST("SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_JOB_ID=7"));
	record("dot=2", LIST("SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_JOB_ID=7",
			     "SLURM_STEP_ID=4294967290"));
	record("dot=3", LIST("OMPI_COMM_WORLD_RANK=0", "OMPI_COMM_WORLD_SIZE=1"));
	record("dot=4", LIST("RANK=1"));
	cr_assert_str_eq(list_folder("."),
			 "trace.bin trace.bin.old trace.bin.old.1 trace.bin.old.2");
}

static void record_slurm_rank(int step, int rank, const char *words)
{
	record(words, LIST(formatted("SLURM_STEP_ID=%d", step), formatted("SLURM_PROCID=%d", rank),
			   "SLURM_NTASKS=2", "SLURM_JOB_ID=7"));
}

Test(naming, ranks_of_one_job_step_are_one_run)
{
	record_slurm_rank(0, 0, "dot=1");
	record_slurm_rank(0, 1, "dot=1");
	assert_calls(read_calls("."), "ddot n=1 x2" BLAS);
	record_slurm_rank(1, 0, "dot=2");
	cr_assert_str_eq(list_folder("."), "trace.r0.bin trace.r0.bin.old trace.r1.bin");
	assert_calls(read_calls("."), "ddot n=2" BLAS);
}

/* What torchrun gives a worker by default, with one worker on each of two hosts. Only the agents'
 * folders differ from one job to the next. */
static void record_torchrun_job(const char *output, int tag)
{
	for (int rank = 0; rank < 2; rank++)
		record(formatted("dot=%d fork dot=%d parent", tag, tag),
		       LIST(formatted("RANK=%d", rank), "WORLD_SIZE=2", "LOCAL_WORLD_SIZE=1",
			    "TORCHELASTIC_RUN_ID=none", "MASTER_ADDR=head", "MASTER_PORT=29500",
			    formatted("TORCHELASTIC_ERROR_FILE=/tmp/torchelastic_%d%d/none_x/"
				      "attempt_0/0/error.json",
				      tag, rank),
			    formatted("DIAGTRACE_OUTPUT=%s", output)));
}

Test(naming, jobs_that_were_given_the_same_id_are_not_mixed)
{
	for (int tag = 1; tag <= 2; tag++) {
		record_torchrun_job("by-rank/", tag);
		record_torchrun_job("by-pid/%p.bin", tag);
		assert_calls(read_calls("by-rank"), formatted("ddot n=%d x4", tag));
		assert_calls(read_calls("by-pid"), formatted("ddot n=%d x4", tag));
	}
	assert_holds("by-rank/trace.r1.bin", 2);
	assert_holds("by-rank/trace.r1.bin.old", 1);
}

Test(naming, requeued_slurm_job_is_a_new_run)
{
	record_slurm_rank(0, 1, "dot=1");
	record("dot=2", LIST("SLURM_STEP_ID=0", "SLURM_PROCID=0", "SLURM_NTASKS=2",
			     "SLURM_JOB_ID=7", "SLURM_RESTART_COUNT=1"));
	assert_calls(read_calls("."), "ddot n=2");
}

Test(naming, output_placeholders)
{
	char host[256] = "";
	pid_t pid = record("dot=1", LIST("DIAGTRACE_OUTPUT=%h-%p-%r-%q{CASE}-100%%.bin", "CASE=lu",
					 "PMI_RANK=3", "PMI_SIZE=4"));

	cr_assert_eq(gethostname(host, sizeof(host) - 1), 0);
	cr_assert_str_eq(list_folder("."), formatted("%s-%d-3-lu-100%%.bin", host, pid));
	assert_holds(list_folder("."), 1);
}

Test(naming, pid_placeholder_follows_a_fork)
{
	pid_t parent = record("dot=1 fork dot=2 parent", LIST("DIAGTRACE_OUTPUT=out/%p.bin"));
	int child = (int)json_number(select_calls(read_calls("out"), "ddot n=2"), "0.pid");

	assert_holds(formatted("out/%d.bin", parent), 1);
	assert_holds(formatted("out/%d.bin", child), 2);
}

Test(naming, missing_folders_are_made_at_the_first_call)
{
	const char *setting = formatted("DIAGTRACE_OUTPUT=%s", scratch_path("a/b/c/run.bin"));

	record("", LIST(setting));
	cr_assert_str_eq(list_folder("."), "");
	record("dot=1", LIST(setting));
	assert_holds("a/b/c/run.bin", 1);
}

Test(naming, output_naming_a_folder)
{
	make_folder("present");
	record("dot=1", LIST("DIAGTRACE_OUTPUT=present"));
	record("dot=2", LIST("DIAGTRACE_OUTPUT=absent/"));
	assert_holds("present/trace.bin", 1);
	assert_holds("absent/trace.bin", 2);
}

Test(naming, relative_output_starts_from_the_starting_folder)
{
	make_folder("elsewhere");
	record("chdir=elsewhere dot=1", LIST("DIAGTRACE_OUTPUT=run.bin"));
	assert_holds("run.bin", 1);
}

Test(naming, second_process_with_an_output_that_lacks_the_usual_ending)
{
	record("dot=1 fork dot=2 parent", LIST("DIAGTRACE_OUTPUT=run"));
	assert_holds("run", 1);
	assert_holds(only_file("run.*"), 2);
}

/* A FIFO stands for /dev/null, which a faulty tracer run by root would rename. */
Test(naming, output_that_is_not_a_regular_file_is_left_alone)
{
	struct stat status;

	cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
	assert_one_warning(run_both_with_messages(COMMAND(.argv = steps("process", "dot=1 dot=2"),
							  .env = LIST("DIAGTRACE_OUTPUT=pipe"))),
			   "pipe");
	cr_assert_str_eq(list_folder("."), "pipe");
	cr_assert(stat(scratch_path("pipe"), &status) == 0 && S_ISFIFO(status.st_mode));
}

Test(naming, output_too_long_for_a_path)
{
	const char *setting = formatted("DIAGTRACE_OUTPUT=%05000d", 0);

	assert_one_warning(run_both_with_messages(COMMAND(.argv = steps("process", "dot=1"),
							  .env = LIST(setting))),
			   "DIAGTRACE_OUTPUT");
}
