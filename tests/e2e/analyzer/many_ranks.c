/* Jobs that are too large for a view to show whole. */
#include "support/analyzer.h"
#include "support/browser.h"

#include <stdio.h>
#include <string.h>

#define OWN_LIBRARY 2

TestSuite(many_ranks, .fini = close_browser);

/* Each rank has a copy of the library to itself, and takes a nanosecond more than the last. */
static void save_ranks(int count, int per_host)
{
	const char *size = formatted("%d", count);

	for (int rank = 0; rank < count; rank++) {
		struct builder *trace = new_trace(100 + rank);

		snprintf(trace->header.host, sizeof trace->header.host, "n%d.%050d",
			 rank / per_host, 0);
		trace->header.job = 77;
		trace->header.rank = rank;
		define_fact(trace, "run", "job_size", FACT_NUMBER, size, strlen(size));
		define_module(trace, OWN_LIBRARY, formatted("/copy/%d/libblas.so", rank));
		define_function(trace, FIRST_FREE_FUNCTION, "dscal", OWN_LIBRARY,
				FIELDS({"n", FIELD_SIGNED}));
		start_thread(trace, 1);
		leaf(trace, 0, 100 + rank, FIRST_FREE_FUNCTION, INTEGERS(1));
		save_trace(trace, formatted("trace.r%d.bin", rank), 10000);
	}
}

Test(many_ranks, the_report_collapses_a_long_list_of_libraries)
{
	save_ranks(20, 20);
	assert_contains(output_of("."),
			"\nliblapack.so, 32-bit integers; libblas.so, 32-bit integers\n");
	assert_contains(output_of("--all", "."), ": /copy/19/libblas.so, 32-bit integers\n");
	assert_contains(output_of("sysinfo", "."), "/copy/19/libblas.so\n");
}

Test(many_ranks, hosts_whose_names_start_alike_are_all_redacted)
{
	save_ranks(120, 1);

	const char *json = output_of("sysinfo", "--redact", "--format", "json", ".");

	cr_assert_eq(count_occurrences(json, "\"host\":\"HOST\""), 1 + 120);
	cr_assert_eq(count_occurrences(json, "\"names\":[\"HOST\"]"), 120);
}

Test(many_ranks, the_page_keeps_those_with_most_time_and_says_so)
{
	leave_out_of_quick_tier();
	save_ranks(4500, 1);
	output_of("export", "-o", "page.html", ".");
	cr_assert_lt(file_size("page.html"), 5000000);
	open_page("page.html");
	assert_contains(texts("#ranks .left-out"), " of 4,500 ranks. They have the least time");
	assert_contains(texts("#spreads"), "min 100 ns");
	assert_lacks(texts("#spreads"), "among the inputs");
	assert_evaluates("data.ranks.items.every((each, place) => each.rank === 4499 - place)",
			 "true");
}
