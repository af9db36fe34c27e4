/* The kit's checks of cuDNN's graphs, on the real library behind the stand-ins. */
#include "cudnn_support.h"

Test(cudnn_kit, the_checks_of_graphs_pass_on_the_stand_ins)
{
	const char *standins =
		formatted("%s:%s", require_cuda_file("cudnn/libcudnn_plans.so"), device_standin());

	run_ok(COMMAND(.argv = LIST("cp", "-R", build_path("gpu-kit"), "kit")));
	cr_assert_eq(symlink(program_path("cuda/libcupti.so.13"), scratch_path("libcupti.so.13")),
		     0);
	write_text(
		"kit/checks/standins.py",
		formatted("import harness\nharness.PRELOAD = f'{harness.PRELOAD}:%s'\n", standins));

	struct outcome outcome = run(COMMAND(.argv = LIST("python3", "kit/run.py", "--output",
							  "results", "--only", "cudnn_graphs"),
					     .env = LIST(driver_path())));
	const char *results = read_file("results/results.txt", NULL);

	cr_assert_eq(outcome.status, 0, "%s%s", results, outcome.err);
	cr_assert_eq(count_occurrences(results, "3 calls, 3 launches"), 2, "%s", results);
}
