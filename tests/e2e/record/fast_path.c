/* The quick trampoline must write what the recorder in C writes. A backtrace keeps every call off
 * it. The testers call each site many times, with every type of argument changing. */
#include "support/installed.h"
#include "support/subjects.h"

#include <stdlib.h>
#include <string.h>

static char *untimed_calls(const char *tester, const char *input, const char *setting)
{
	const char *script = "\"$0\" calls --format json | sed -E "
			     "'s/\"(pid|tid|start_ns|duration_ns)\":[0-9]+//g;"
			     " s/,\"stack\":\\[[^]]*\\]//'";

	run_ok(COMMAND(.argv = LIST(tester), .input = input, .traced = true,
		       .env = EXTENDED(reference_backend().env, setting)));
	return run_ok(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-analyze")))).out;
}

static void assert_paths_agree(const char *tester, const char *input, size_t least_calls)
{
	char *quick = untimed_calls(tester, input, NULL);
	char *general = untimed_calls(tester, input, "DIAGTRACE_BACKTRACE=1");
	size_t same = 0;

	while (quick[same] && quick[same] == general[same])
		same++;
	cr_assert(quick[same] == general[same], "%.400s\nand not:\n%.400s", quick + same,
		  general + same);
	cr_assert_gt(count_occurrences(quick, "\n"), least_calls);
}

Test(fast_path, agrees_on_nested_and_recursive_calls_across_chunks)
{
	const char *input = "title\n2\n3 20\n2\n1 20\n1\n2\n2\n1 8\n1 0\n2\n30 "
			    "90\n30.0\nT\nF\nF\n%cGE 2\n4 5\n%cQR 1\n4\n";

	for (const char *precision = "DC"; *precision; precision++)
		assert_paths_agree(
			require_system_file(formatted("lapack/xlintst%c", *precision | ' '),
					    "liblapack-test"),
			formatted(input, *precision, *precision), 5000);
}

Test(fast_path, agrees_on_values_and_results_of_every_type)
{
	for (const char *precision = "sdcz"; *precision; precision++) {
		assert_paths_agree(require_system_file(formatted("blas/x%ccblat1", *precision),
						       "libblas-test"),
				   NULL, 100);
		assert_paths_agree(
			require_system_file(formatted("blas/xblat1%c", *precision), "libblas-test"),
			NULL, 100);
	}
}

Test(fast_path, an_unknown_value_between_known_ones)
{
	run_ok(COMMAND(.argv = LIST(program_path("long-run"), "sometimes-null"), .traced = true));
	assert_calls(read_calls("trace.bin"), "dscal da=2 x3", "dscal da=null x3", "dscal da=2 x3");
}
