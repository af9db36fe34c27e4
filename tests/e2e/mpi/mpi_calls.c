/* MPI's calls, in both implementations. The sizes expected are worked out from the programs. */
#include <stdlib.h>

#include "mpi/jobs.h"

static cJSON *calls_of_rank(const char *mpi, int rank)
{
	return read_own_calls(formatted("%s/trace.r%d.bin", mpi, rank));
}

static const char *handle_of(const cJSON *calls, const char *pattern)
{
	return cJSON_PrintUnformatted(json_at(select_calls(calls, pattern), "0.handle"));
}

Test(mpi_calls, have_bytes_and_communicators_and_a_tool_sees_none_of_ours)
{
	FOR_EACH_MPI(mpi) {
		const char *preload = formatted("LD_PRELOAD=%s:%s", build_path("libdiagtrace.so"),
						mpi_program(mpi, "tool"));
		struct outcome outcome = run_ok(mpi_job(
			mpi, 2, LIST("env", preload, mpi_program(mpi, "steps"), "exchange")));
		const cJSON *calls = calls_of_rank(mpi, 1);

		cr_assert_eq(count_occurrences(outcome.out, "saw 2 reductions and 1 questions"), 2);
		assert_calls(calls, "MPI_Init", "MPI_Allreduce bytes=40 comm_size=2",
			     "MPI_Allreduce bytes=24", "MPI_Comm_split comm_size=2 x2",
			     "MPI_Bcast bytes=12 comm_size=1 root=0", "MPI_Comm_free",
			     "MPI_Comm_dup", "MPI_Barrier comm_size=2",
			     "MPI_Irecv bytes=48 source=0", "MPI_Isend bytes=24 dest=0",
			     "MPI_Waitall count=2", "MPI_Irecv bytes=64", "MPI_Isend bytes=32",
			     "MPI_Waitall", "MPI_Allgather bytes=12", "MPI_Alltoall bytes=24",
			     "MPI_Alltoallv bytes=40", "MPI_Gatherv bytes=8", "MPI_Finalize");
		assert_count(calls_of_rank(mpi, 0), "MPI_Gatherv bytes=4", 1);
		assert_contains(json_string(calls, "1.source.file"), "mpi_steps.c");
		cr_assert_str_eq(handle_of(calls, "MPI_Isend"), handle_of(calls, "MPI_Alltoall"));
		cr_assert_str_neq(handle_of(calls, "MPI_Bcast"), handle_of(calls, "MPI_Alltoall"));
		assert_lacks(analyze("bench", mpi).out, "MPI_");
	}
}

Test(mpi_calls, from_fortran_count_once_at_the_programs_line)
{
	FOR_EACH_MPI(mpi) {
		run_ok(mpi_job(mpi, 2, LIST(mpi_program(mpi, "fortran"))));

		const cJSON *calls = calls_of_rank(mpi, 0);
		const cJSON *reductions = select_calls(read_calls(mpi), "MPI_Allreduce .rank=0");

		assert_calls(reductions, "* bytes=24 comm_size=2 .source.line=7",
			     "* bytes=20 .source.line=16", "* bytes=112 .source.line=26");
		assert_count(calls, "MPI_Init", 1);
		cr_assert_eq(
			calls_named(json_at(analyze_json("profile", mpi), "profile"), "MPI_Iprobe"),
			2 * 500);
	}
}

Test(mpi_calls, that_poll_are_counted)
{
	FOR_EACH_MPI(mpi) {
		double loop_ns = strtod(
			run_ok(mpi_job(mpi, 1, LIST(mpi_program(mpi, "steps"), "poll"))).out, NULL);
		const cJSON *profile = json_at(analyze_json("profile", mpi), "profile");

		cr_assert_eq(calls_named(profile, "MPI_Test"), 100000);
		cr_assert_eq(calls_named(profile, "MPI_Iprobe"), 100000);
		cr_assert_lt(cJSON_GetArraySize(read_calls(mpi)), 2000);
		cr_assert_gt(json_number(only_named(profile, "MPI_Test"), "total_ns"), 0);
		cr_assert_lt(json_number(only_named(profile, "MPI_Test"), "total_ns"), 2 * loop_ns);
		assert_lacks(analyze("check", mpi).out, "tiny-calls");
	}
}

Test(mpi_calls, that_poll_keep_the_time_of_a_rare_long_one)
{
	FOR_EACH_MPI(mpi) {
		double loop_ns = strtod(
			run_ok(mpi_job(mpi, 1, LIST(mpi_program(mpi, "slow-poll")))).out, NULL);
		const cJSON *polls =
			only_named(json_at(analyze_json("profile", mpi), "profile"), "MPI_Test");

		assert_number(polls, "calls", 20 * 5000);
		cr_assert_geq(json_number(polls, "total_ns"), 20 * 5e6);
		cr_assert_leq(json_number(polls, "total_ns"), 1.01 * loop_ns);
	}
}

Test(mpi_calls, with_bad_handles_fail_as_they_would_untraced)
{
	FOR_EACH_MPI(mpi) {
		struct outcome outcome =
			run_both(mpi_job(mpi, 1, LIST(mpi_program(mpi, "steps"), "bad-handles")));

		cr_assert_eq(count_occurrences(outcome.out, "error"), 3);
		assert_calls(read_own_calls(mpi), "MPI_Init", "MPI_Barrier comm_size=null",
			     "MPI_Send bytes=null comm_size=1", "MPI_Alltoallv bytes=null",
			     "MPI_Finalize");
	}
}
