/* Who is blamed for a wait, and how a rank's time is split, with threads, groups of ranks and named
 * functions. programs/late_ranks.c sets the times. */
#include <math.h>

#include "mpi/jobs.h"
#include "support/analyzer.h"

#define SECOND 1e9
#define MARGIN 0.4e9

#define FOR_EACH_MODE(mode) \
	for (const char *const *modes_ = LIST("DIAGTRACE_MODE=trace", "DIAGTRACE_MODE=summary"), \
			       *(mode); \
	     ((mode) = *modes_); modes_++)

#define assert_about(ns, expected) \
	cr_assert_lt(fabs((ns) - (expected)), MARGIN, "%s is %.0f", #ns, ns)

/* Gives the rank-imbalance finding, or NULL. */
static const cJSON *imbalance_in(const char *mpi, int ranks, const char *way, const char *setting)
{
	run_ok(COMMAND(.argv = LIST("rm", "-rf", mpi)));
	struct command job = mpi_job(mpi, ranks, LIST(mpi_program(mpi, "late"), way));

	job.env = setting ? LIST(setting) : NULL;
	run_ok(job);
	forget_waits(mpi);
	return findings_of_kind(mpi, "rank-imbalance")->child;
}

static void assert_a_second_for_rank_1(const cJSON *finding, const char *function)
{
	cr_assert_not_null(finding);
	assert_json(finding, formatted("{'rank':1,'name':'%s'}", function));
	assert_about(json_number(finding, "cost_ns"), SECOND);
}

Test(late_ranks, a_listener_makes_no_imbalance_and_no_time_in_mpi)
{
	cr_assert_null(imbalance_in("openmpi", 2, "even-listener", NULL));

	const cJSON *report = analyze_json("report", "openmpi");
	const cJSON *rank = json_at(report, "ranks.each.1");
	double parked_ns =
		json_number(select_calls(read_calls("openmpi"), "MPI_Recv"), "0.duration_ns");

	cr_assert_gt(json_number(rank, "other_ns"), SECOND);
	cr_assert_eq(json_number(rank, "traced_ns"), 0);
	cr_assert_eq(json_number(rank, "mpi_ns") + parked_ns,
		     json_number(analyze_json("profile", "openmpi/trace.r1.bin"), "traced_ns"));
	cr_assert_eq(json_number(report, "time.mpi_ns"),
		     json_number(report, "ranks.each.0.mpi_ns") + json_number(rank, "mpi_ns"));
}

Test(late_ranks, a_late_rank_with_a_listener_is_blamed)
{
	FOR_EACH_MODE(mode)
	assert_a_second_for_rank_1(imbalance_in("openmpi", 2, "listener", mode), "MPI_Barrier");
}

Test(late_ranks, the_listener_may_be_the_main_thread)
{
	assert_a_second_for_rank_1(imbalance_in("mpich", 2, "main-listens", NULL), "MPI_Barrier");
}

Test(late_ranks, a_worker_may_send_all_the_messages)
{
	assert_a_second_for_rank_1(imbalance_in("openmpi", 2, "main-idles", NULL), "MPI_Sendrecv");
}

Test(late_ranks, waits_of_threads_that_take_turns_add_up)
{
	assert_a_second_for_rank_1(imbalance_in("openmpi", 2, "turns", NULL), "MPI_Barrier");
}

Test(late_ranks, a_rank_outside_the_communicator_is_not_blamed)
{
	FOR_EACH_MODE(mode)
	{
		const cJSON *finding = imbalance_in("openmpi", 4, "group", mode);

		assert_a_second_for_rank_1(finding, "MPI_Barrier");
		assert_contains(json_string(finding, "message"), "2 of the other ranks");
	}
}

Test(late_ranks, a_rank_that_sends_nothing_is_not_blamed_for_a_receive)
{
	assert_a_second_for_rank_1(imbalance_in("openmpi", 4, "messages", NULL), "MPI_Recv");
}

/* The traces do not show who is paired with whom. Only the last 0.2 s is surely due to rank 3. */
Test(late_ranks, communicators_that_share_a_site_are_not_mixed_up)
{
	const cJSON *finding = imbalance_in("openmpi", 4, "pairs", NULL);

	if (finding)
		assert_about(json_number(finding, "cost_ns"), 0.2 * SECOND);
}

Test(late_ranks, the_only_late_rank_of_a_grid_is_blamed)
{
	assert_a_second_for_rank_1(imbalance_in("openmpi", 4, "grid", NULL), "MPI_Barrier");
}

Test(late_ranks, named_functions_are_mpi_or_the_rest)
{
	FOR_EACH_MPI(mpi) {
		assert_a_second_for_rank_1(
			imbalance_in(mpi, 2, "fence", "DIAGTRACE_FUNCTIONS=MPI_Win_*,usleep"),
			"MPI_Win_fence");

		const cJSON *each = json_at(analyze_json("report", mpi), "ranks.each");

		assert_json(each, "[{'numerical_ns':0},{'numerical_ns':0}]");
		cr_assert_gt(json_number(each, "0.mpi_ns"), SECOND - MARGIN);
		cr_assert_gt(json_number(each, "1.traced_ns"), SECOND);
		cr_assert_gt(json_number(each, "1.other_ns"), SECOND);
	}
}

Test(late_ranks, threads_that_compute_side_by_side_count_once)
{
	imbalance_in("openmpi", 2, "products", NULL);

	const cJSON *calls = select_calls(read_calls("openmpi/trace.r0.bin"), "dgemm");
	double ns[4];

	cr_assert_eq(cJSON_GetArraySize(calls), 4);
	for (int i = 0; i < 4; i++)
		ns[i] = json_number(cJSON_GetArrayItem(calls, i), "duration_ns");
	cr_assert_eq(json_number(analyze_json("report", "openmpi"), "ranks.each.0.numerical_ns"),
		     fmax(ns[0], ns[1]) + fmax(ns[2], ns[3]));
}
