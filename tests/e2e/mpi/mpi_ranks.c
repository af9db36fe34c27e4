/* What the analyzer says of the ranks of an MPI job. */
#include "mpi/jobs.h"
#include "support/analyzer.h"

#define SLEEP_NS 700e6

static void run_step(const char *mpi, const char *step)
{
	run_ok(mpi_job(mpi, 2, LIST(mpi_program(mpi, "steps"), step)));
	forget_waits(mpi);
}

Test(mpi_ranks, the_late_rank_is_named_with_the_site_and_the_cost)
{
	run_step("mpich", "late");

	const cJSON *found = findings_of_kind("mpich", "rank-imbalance");
	const cJSON *report = analyze_json("report", "mpich");

	cr_assert_eq(cJSON_GetArraySize(found), 1);
	assert_json(json_at(found, "0"), "{'rank':1,'name':'MPI_Barrier'}");
	assert_string(found, "0.source.function", "meet_after_sleeping");
	cr_assert_gt(json_number(found, "0.cost_ns"), SLEEP_NS / 3);
	cr_assert_leq(json_number(found, "0.cost_ns"), json_number(report, "ranks.each.0.mpi_ns"));
	cr_assert_gt(json_number(report, "ranks.each.1.other_ns"), SLEEP_NS);
	cr_assert_eq(json_number(report, "time.mpi_ns"),
		     json_number(report, "ranks.each.0.mpi_ns") +
			     json_number(report, "ranks.each.1.mpi_ns"));
	cr_assert_eq(
		json_number(report, "ranks.each.0.traced_ns"),
		json_number(select_calls(read_calls("mpich"), "ddot .rank=0"), "0.duration_ns"));
	assert_contains(analyze("mpich").out, "%  MPI, 6 calls\n");
	assert_contains(analyze("mpich").out, "%  BLAS");
	cr_assert_eq(cJSON_GetArraySize(findings_of_kind("mpich", "mostly-untraced")), 1);
}

Test(mpi_ranks, a_balanced_job_gets_no_advice)
{
	run_step("mpich", "even");
	cr_assert_eq(cJSON_GetArraySize(findings_of_kind("mpich", "rank-imbalance")), 0);
}

Test(mpi_ranks, check_shows_where_each_rank_of_a_hung_job_is)
{
	const char *script =
		"\"$@\" & for i in $(seq 400); do sleep 0.1; \"$0\" check . >check.txt 2>&1; "
		"[ $(grep -c -e 'rank [01] .* in MPI_Recv' -e 'rank 2 .* polling with MPI_Iprobe' "
		"-e 'rank 3 .* outside the traced calls; the last was MPI_Barrier' check.txt) = 4 "
		"] "
		"&& echo found && break; done; touch go; wait $!";
	struct command job =
		mpi_job("openmpi", 4,
			LIST("env", formatted("LD_PRELOAD=%s", build_path("libdiagtrace.so")),
			     mpi_program("openmpi", "steps"), "hang"));

	job.argv = joined_lists(LIST("sh", "-c", script, build_path("diag-analyze")), job.argv);
	job.traced = false;
	job.timeout_s = 120;

	const char *out = run_ok(job).out;
	const char *seen = read_file("openmpi/check.txt", NULL);

	cr_assert_str_eq(out, "found\n", "%s", seen);
	assert_contains(seen, "source=3");
}

Test(mpi_ranks, a_rank_in_mpi_is_not_blamed_for_an_abort)
{
	FOR_EACH_MPI(mpi) {
		run(mpi_job(mpi, 2, LIST(mpi_program(mpi, "steps"), "abort")));
		/* A launcher need not wait for the ranks to die. Each locks its trace while it
		 * lives. */
		run_ok(COMMAND(.argv = LIST("flock", "trace.r0.bin", "true"), .folder = mpi));

		const char *text = analyze("check", mpi).out;

		assert_contains(text, "error: rank 1 ended");
		assert_lacks(text, "died");
		assert_lacks(text, "rank-imbalance");
	}
}
