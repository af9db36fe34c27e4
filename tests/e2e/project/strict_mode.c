/* TEST_STRICT and TEST_QUICK, shown by running one of this program's own tests again. */
#include "support/harness.h"

#define NEEDS_VALGRIND "other_tools/valgrind"
#define NEEDS_CUDA "cuda_lookup/a_forwarded_cudnn_call_counts_once"

/* The test finds no command and no program. */
static struct outcome run_on_bare_machine(const char *test, const char *const *settings)
{
	return run(COMMAND(.argv = LIST(build_path("tests/e2e"), "--filter", test),
			   .env = joined_lists(LIST("TEST_STRICT", "TEST_QUICK", "PATH=/missing",
						    "PLATFORM_PROGRAMS=/missing",
						    formatted("TMPDIR=%s", scratch_folder())),
					       settings)));
}

static void assert_outcome(struct outcome outcome, int status, const char *message)
{
	cr_assert_eq(outcome.status, status, "%s", outcome.err);
	assert_contains(outcome.err, message);
}

Test(strict_mode, turns_a_missing_package_from_a_skip_into_a_failure)
{
	assert_outcome(run_on_bare_machine(NEEDS_VALGRIND, NULL), 0,
		       "skipped " NEEDS_VALGRIND " (not installed): valgrind is not in PATH");
	assert_outcome(run_on_bare_machine(NEEDS_VALGRIND, LIST("TEST_STRICT=1")), 1,
		       "TEST_STRICT forbids this skip: valgrind is not in PATH");
}

Test(strict_mode, excuses_the_cuda_tests_only_without_a_toolkit)
{
	const char *const *settings =
		LIST("TEST_STRICT=1", formatted("CUDA_HOME=%s", scratch_folder()));

	assert_outcome(run_on_bare_machine(NEEDS_CUDA, settings), 0, "(no CUDA toolkit)");
	make_folder("include");
	write_text("include/cuda.h", "");
	assert_outcome(run_on_bare_machine(NEEDS_CUDA, settings), 1, "TEST_STRICT forbids");
}

Test(strict_mode, allows_what_the_quick_tier_leaves_out)
{
	assert_outcome(run_on_bare_machine(NEEDS_VALGRIND, LIST("TEST_STRICT=1", "TEST_QUICK=1")),
		       0, "Tested: 0");
}

/* A test that called Criterion's macro itself would escape TEST_STRICT. */
Test(strict_mode, sees_every_skip)
{
	struct outcome found = run_ok(COMMAND(.argv = LIST("grep", "-rlE", "--include=*.[ch]",
							   "cr_[s]kip|[.]disabled", "tests"),
					      .folder = SOURCE_DIR));

	cr_assert_str_eq(found.out, "tests/e2e/support/skip.c\n", "use support/skip.h in:\n%s",
			 found.out);
}
