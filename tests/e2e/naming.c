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

Test(naming, finished_run_is_kept_as_old)
{
	record("dot=1", NULL);
	record("dot=2", NULL);
	record("dot=3", NULL);
	cr_assert_str_eq(list_folder("."), "trace.bin trace.bin.old");
	assert_holds("trace.bin", 3);
	assert_holds("trace.bin.old", 2);
}

Test(naming, killed_run_counts_as_finished)
{
	run(COMMAND(.argv = steps("process", "die-inside=kill"), .traced = true));
	record("dot=2", NULL);
	cr_assert_str_eq(list_folder("."), "trace.bin trace.bin.old");
	assert_holds("trace.bin", 2);
}

Test(naming, file_that_is_no_trace_is_kept_as_old)
{
	write_text("trace.bin", "mine");
	record("dot=1", NULL);
	assert_holds("trace.bin", 1);
	cr_assert_str_eq(read_file("trace.bin.old", NULL), "mine");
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
	record(formatted("dot=1 'shell=env -u DIAGTRACE_RUN %s dot=2' dot=3",
			 program_path("process")),
	       NULL);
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
	cr_assert_str_eq(list_folder("."), "trace.bin trace.bin.old");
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
