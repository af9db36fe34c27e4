/* The fast path, in assembly, must write what the recorder in C writes. Asking for backtraces keeps
 * every call off it. It takes only calls from a site that has been seen before, so each program
 * here calls from each site many times. */
#include "support/fast_calls.h"
#include "support/installed.h"
#include "support/subjects.h"

#include <stdlib.h>
#include <string.h>

static void require_fast_path(void)
{
	if (!platform_has_fast_path())
		skip_as_expected(OTHER_PROCESSOR,
				 "the fast path needs x86-64 with an invariant TSC");
}

/* The program's calls, without what differs from run to run. */
static char *untimed_calls(struct command command)
{
	const char *script = "\"$0\" calls --format json | sed -E "
			     "'s/\"(pid|tid|start_ns|duration_ns)\":[0-9]+//g;"
			     " s/,\"stack\":\\[[^]]*\\]//'";

	run_ok(command);
	return run_ok(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-analyze")))).out;
}

/* Counting slows the calls, which changes the records that they need. So the runs that are counted
 * are not those that are compared. */
static void assert_paths_agree(const char *const *argv, const char *input, size_t least_calls)
{
	require_fast_path();
	require_unwinder();

	struct command fast = {.argv = argv,
			       .input = input,
			       .env = EXTENDED(reference_backend().env, "DIAGTRACE_DETAIL=all"),
			       .traced = true};
	struct command slow = fast;

	slow.env = EXTENDED(fast.env, "DIAGTRACE_BACKTRACE=1");
	assert_takes_fast_path(fast, least_calls / 5);
	cr_assert_eq(count_fast_calls(slow), 0);

	char *by_fast = untimed_calls(fast);
	char *by_slow = untimed_calls(slow);
	size_t same = 0;

	while (by_fast[same] && by_fast[same] == by_slow[same])
		same++;
	cr_assert(by_fast[same] == by_slow[same], "%.400s\nand not:\n%.400s", by_fast + same,
		  by_slow + same);
	cr_assert_geq(count_occurrences(by_fast, "\"depth\":"), least_calls);
}

static void assert_tester_agrees(const char *name, const char *package, const char *input,
				 size_t least_calls)
{
	assert_paths_agree(LIST(require_system_file(name, package)), input, least_calls);
}

Test(fast_path, agrees_on_nested_and_recursive_calls_across_chunks)
{
	const char *input = "title\n2\n3 20\n2\n1 20\n1\n2\n2\n1 8\n1 0\n2\n30 "
			    "90\n30.0\nT\nF\nF\n%cGE 2\n4 5\n%cQR 1\n4\n";

	for (const char *precision = "DC"; *precision; precision++)
		assert_tester_agrees(formatted("lapack/xlintst%c", *precision | ' '),
				     "liblapack-test", formatted(input, *precision, *precision),
				     5000);
}

Test(fast_path, agrees_on_values_and_results_of_every_type)
{
	for (const char *precision = "sdcz"; *precision; precision++) {
		assert_tester_agrees(formatted("blas/x%ccblat1", *precision), "libblas-test", NULL,
				     100);
		assert_tester_agrees(formatted("blas/xblat1%c", *precision), "libblas-test", NULL,
				     100);
	}
}

static const char *fifty_times(const char *words)
{
	const char *all = "";

	for (int i = 0; i < 50; i++)
		all = formatted("%s %s", all, words);
	return all;
}

/* Other suites check what each of these steps prints and records when it is taken once. */
Test(fast_path, agrees_on_unusual_conventions_and_on_jumps_out_of_calls)
{
	static const char *const cases[][2] = {
		{"conventions", "intel"},
		{"conventions", "f2c"},
		{"escapes", "longjmp longjmp-within survive-crash"},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		const char *const *argv = steps(cases[i][0], fifty_times(cases[i][1]));

		assert_paths_agree(argv, NULL, 25);
		cr_assert_eq(run_both(COMMAND(.argv = argv)).status, 0);
	}
}

/* These functions do not return what the catalog says, so their recorded results are arbitrary. */
Test(fast_path, passes_on_results_in_every_register_and_in_memory)
{
	struct command command = {.argv = steps("wide-values", fifty_times("results"))};

	require_fast_path();
	assert_takes_fast_path(command, 15);
	cr_assert_eq(run_both(command).status, 0);
}

Test(fast_path, an_unknown_value_between_known_ones)
{
	struct command command = {.argv = steps("long-run", "sometimes-null sometimes-null"),
				  .traced = true};

	assert_takes_fast_path(command, 1);
	run_ok(command);
	assert_calls(read_calls("trace.bin"), "dscal da=2 x3", "dscal da=null x3", "dscal da=2 x6",
		     "dscal da=null x3", "dscal da=2 x3");
}
