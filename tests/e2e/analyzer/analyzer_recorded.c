/* The analyzer on what the recorder writes. */

#include "support/analyzer.h"

Test(analyzer_recorded, a_rate_is_2mnk_over_the_time)
{
	trace_workload("multiply=5");

	const cJSON *call;
	double total_ns = 0;

	cJSON_ArrayForEach(call, read_calls("trace.bin"))
		total_ns += json_number(call, "duration_ns");

	const cJSON *shape = json_at(analyze_json("shapes"), "shapes.0");

	cr_assert_eq(json_number(shape, "total_ns"), total_ns);
	cr_assert_float_eq(json_number(shape, "gflops") * total_ns, 5 * 2.0 * 64 * 32 * 16, 1);
}

Test(analyzer_recorded, a_call_lasts_at_least_as_long_as_it_sleeps)
{
	run_ok(COMMAND(.argv = steps("workload", "dot=30 dot=10"), .traced = true,
		       .env = LIST(preloading("libblas-sleeping.so"))));

	const cJSON *calls = read_calls("trace.bin");
	const double calibration = 0.99;

	cr_assert_geq(json_number(calls, "0.duration_ns"), calibration * 30e6);
	cr_assert_geq(json_number(calls, "1.duration_ns"), calibration * 10e6);
	cr_assert_geq(json_number(analyze_json("profile"), "wall_ns"), calibration * 40e6);
}

Test(analyzer_recorded, a_workspace_query_is_set_apart_and_has_no_bench_line)
{
	trace_workload("qr=20");
	assert_contains(output_of("profile"), "dgeqrf (workspace query)\n");
	assert_contains(output_of("shapes"), "lwork=-1 (workspace query)\n");
	assert_json(analyze_json("bench", "--select", "dgeqrf"),
		    "{'bench':[{'args':{'lwork':1000},'calls':1}]}");
}

Test(analyzer_recorded, bench_lines_are_a_script_that_passes_each_argument)
{
	trace_workload("multiply=2 solve=30 qr=20");
	output_of("bench", "-o", "lines.sh");
	run_ok(COMMAND(.argv = LIST("sh", "-n", "lines.sh")));

	struct outcome outcome =
		run_script("printf '#!/bin/sh\\necho \"$@\"\\n' >diag-bench && "
			   "chmod +x diag-bench && \"$0\" bench --levels 1 | PATH=. /bin/sh");

	cr_assert_eq(count_occurrences(outcome.out, "\n"), 3);
	assert_contains(outcome.out, "dgemm --transa N --transb T --m 64 --n 32 --k 16 --alpha 0.1 "
				     "--lda 64 --ldb 32 --beta 0 --ldc 64");
	assert_lacks(outcome.out, "calls=");
}

static const char *bench_line_with(const char *library)
{
	run_ok(COMMAND(.argv = steps("workload", "dot=1"), .traced = true,
		       .env = LIST(preloading(library))));
	return output_of("bench");
}

Test(analyzer_recorded, only_a_library_that_is_not_the_systems_is_named)
{
	const char *own = program_path("libblas-sleeping.so");

	assert_contains(bench_line_with(require_system_file("libblas.so.3", "libblas3")),
			"diag-bench ddot --n 1 --incx 1 --incy 1  # calls=1 ");
	assert_contains(bench_line_with(own), "/libblas-sleeping.so");
	assert_contains(output_of("bench"), " --incy 1 --lib ");
}

Test(analyzer_recorded, a_call_that_spans_chunks_comes_whole_before_those_inside_it)
{
	run_ok(COMMAND(.argv = steps("workload", "solve=200 thread-dot=7 dot=8"),
		       .env = LIST("DIAGTRACE_DETAIL=all"), .traced = true));
	cr_assert_gt(file_size("trace.bin"), 8 * TRACE_BLOCK_SIZE);

	const cJSON *calls = read_calls("trace.bin");
	const cJSON *call;
	double ends[TRACE_MAX_DEPTH] = {0};
	double previous_start = 0;

	cJSON_ArrayForEach(call, calls) {
		int depth = (int)json_number(call, "depth");
		double start = json_number(call, "start_ns");

		ends[depth] = start + json_number(call, "duration_ns");
		if (start < previous_start || (depth > 0 && ends[depth] > ends[depth - 1]))
			cr_assert_fail("out of place: %s", cJSON_PrintUnformatted(call));
		previous_start = start;
	}
	assert_json(calls->child, "{'name':'dgesv','args':{'n':200,'info':0}}");
	assert_calls(select_calls(calls, "* .depth=0"), "dgesv", "ddot n=7", "ddot n=8");
	/* Every column but the last has a pivot to find. */
	cr_assert_eq(count_calls(calls, "idamax"), 199);
}
