/* Where the ranks of `reduce --shard` write. They do not talk, so they can be run in turn. */
#include "support/summaries.h"

#include <stdio.h>

static const char *const *as_rank(int rank, int size)
{
	static const char *variables[5] = {"SLURM_JOB_ID=7", "SLURM_STEP_ID=0"};

	variables[2] = formatted("SLURM_NTASKS=%d", size);
	variables[3] = formatted("SLURM_PROCID=%d", rank);
	return variables;
}

static void record_four_ranks(void)
{
	for (int rank = 0; rank < 4; rank++)
		run_ok(COMMAND(.argv = steps("process", "dots=70"), .traced = true,
			       .env = as_rank(rank, 4)));
}

#define shard(rank, size, ...) \
	run(COMMAND(.argv = LIST(build_path("diag-analyze"), "reduce", "--shard", __VA_ARGS__), \
		    .env = as_rank(rank, size)))

TestSuite(reduce_shards, .init = record_four_ranks);

Test(reduce_shards, missing_folders_are_made)
{
	for (int rank = 0; rank < 2; rank++) {
		cr_assert_eq(shard(rank, 2, "-o", "new/deep/sum.bin", ".").status, 0);
		cr_assert_eq(shard(rank, 2, "-o", scratch_path("by/%r/sum%r"), ".").status, 0);
	}
	cr_assert_str_eq(list_folder("new/deep"), "sum.r0.bin sum.r1.bin");
	cr_assert_eq(own_calls("new/deep", "ddot"), 280);
	cr_assert_eq(own_calls("by/1/sum1", "ddot"), 140);
	assert_refused(shard(0, 2, "-o", "trace.r0.bin/sum", "."), "Not a directory");
}

Test(reduce_shards, a_folder_gets_the_default_names)
{
	cr_assert_eq(shard(0, 2, "-o", "new/small/", ".").status, 0);
	cr_assert_eq(shard(1, 2, "-o", "new/small", ".").status, 0);
	cr_assert_str_eq(list_folder("new/small"), "summary.r0.bin summary.r1.bin");
	cr_assert_eq(own_calls("new/small", "ddot"), 280);
}

Test(reduce_shards, no_rank_writes_over_the_share_of_another)
{
	assert_refused(shard(0, 2, "-o", "trace.bin", "trace.r1.bin", "trace.r0.bin"), "an input");
	assert_refused(shard(1, 2, "-o", "trace.bin", "trace.r1.bin", "trace.r0.bin"), "an input");
	cr_assert_eq(own_calls(".", "ddot"), 280);
}

Test(reduce_shards, a_second_round_keeps_the_results_of_the_first)
{
	for (int rank = 0; rank < 4; rank++)
		cr_assert_eq(shard(rank, 4, "-o", "out/summary.bin", ".").status, 0);
	for (int rank = 0; rank < 2; rank++) {
		assert_refused(shard(rank, 2, "-o", "out/summary.bin", "out"), "an input");
		cr_assert_eq(shard(rank, 2, "-o", "fewer/summary.bin", "out").status, 0);
	}
	cr_assert_eq(own_calls("out", "ddot"), 280);
	cr_assert_eq(own_calls("fewer", "ddot"), 280);
}

Test(reduce_shards, a_result_is_kept_if_it_alone_has_any_process)
{
	for (int again = 0; again < 2; again++)
		cr_assert_eq(shard(0, 1, "-o", "sum.bin", ".").status, 0);
	cr_assert_eq(remove(scratch_path("trace.r2.bin")), 0);
	assert_refused(shard(0, 1, "-o", "sum.bin", "."), "sum.r0.bin is an input");
	cr_assert_eq(own_calls("sum.r0.bin", "ddot"), 280);
}
