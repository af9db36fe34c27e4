/* diag-bench repeating ScaLAPACK's calls under mpirun. */
#include "scalapack_support.h"
#include "support/subjects.h"

#define BENCH build_path("diag-bench"), "--lib", SCALAPACK_FILE

static const cJSON *replay_on_two_ranks(const char *lines, int status, bool traced)
{
	write_text("lines", lines);
	struct outcome outcome =
		run(COMMAND(.argv = LIST(ON_RANKS(2), BENCH, "-f", "lines", "--iters", "1",
					 "--warmup", "0", "--guard", "--format", "json"),
			    .env = openblas_backend().env, .traced = traced));

	cr_assert_eq(outcome.status, status, "%s%s", outcome.out, outcome.err);
	return json_at(parse_json(outcome.out), "results");
}

Test(scalapack_replay, runs_each_routine_in_each_precision)
{
	static const char *const calls[] = {
		"gemm --m 21 --n 17 --k 9 --transa T --ia 3 --jc 4 --mb_b 3 --beta 1",
		"getrf --m 23 --n 19",
		"gesv --n 21 --nrhs 3",
		"potrf --n 21 --ia 5 --ja 9",
		"posv --n 21 --uplo U",
		"ev --n 21",
		"evd --n 21",
		"evr --n 21 --range I --il 2 --iu 9",
		"evx --n 21",
	};
	const char *lines = "";
	int count = 0;

	for (const char *precision = "sdcz"; *precision; precision++) {
		for (size_t i = 0; i < sizeof calls / sizeof *calls; i++, count++) {
			const char *kind = *precision == 's' || *precision == 'd' ? "sy" : "he";

			lines = formatted("%sdiag-bench p%c%s%s --mb_a 4 --nprow %d\n", lines,
					  *precision, calls[i][0] == 'e' ? kind : "", calls[i],
					  1 + count % 2);
		}
	}
	cr_assert_eq(cJSON_GetArraySize(replay_on_two_ranks(lines, 0, false)), count);
}

Test(scalapack_replay, makes_the_call_of_a_traced_line_and_goes_on_after_a_bad_one)
{
	const char *line =
		"diag-bench pdgemm --transa N --transb T --m 30 --n 20 --k 10 --alpha 2 --ia 1 "
		"--ja 2 "
		"--ib 1 --jb 1 --beta 0 --ic 1 --jc 1 --m_a 40 --n_a 41 --mb_a 8 --nb_a 9 --m_b 42 "
		"--n_b 43 --mb_b 4 --nb_b 5 --m_c 44 --n_c 45 --mb_c 6 --nb_c 7 --nprow 2 --npcol "
		"1";
	const cJSON *results =
		replay_on_two_ranks(formatted("diag-bench pdgetrf --n 9 --nprow 2 --npcol 3\n"
					      "diag-bench pdgemm --m 9 --n 9 --k 9 --m_a 8\n"
					      "diag-bench pdgetrf --n 9 --mb_a 2 --nb_a 3\n"
					      "diag-bench pdpotrf --n 9 --nprow 1 --npcol 1\n%s\n",
					      line),
				    1, true);

	assert_contains(json_string(results, "0.message"), "needs 6 ranks, and this job has 2");
	assert_contains(json_string(results, "1.message"), "past the end");
	assert_contains(json_string(results, "2.message"), "rejected argument 6, desca");
	assert_string(results, "3.status", "ran");
	assert_string(results, "4.status", "ran");
	/* Each of the two ranks does half of the 2*30*20*10 operations. */
	cr_assert_float_eq(json_number(results, "4.gflops") * json_number(results, "4.median_ns"),
			   6000, 1);
	assert_contains(analyze("bench", ".").out, formatted("%s  # calls=2 ", line));
}

Test(scalapack_replay, a_traces_blas_lines_are_compared_with_no_launcher)
{
	write_text("lines", "diag-bench pdgetrf --n 9 --nprow 1 --npcol 2\n"
			    "diag-bench dgemm --m 9 --n 9 --k 9\n");
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST(build_path("diag-bench"), "-f", "lines", "--lib",
					    NETLIB_BLAS, "--lib", OPENBLAS_FILE, "--iters", "1")));

	assert_contains(outcome.out, "dgemm");
	assert_lacks(outcome.out, "pdgetrf");
	assert_contains(outcome.err, "left out ScaLAPACK's lines (1)");
}
