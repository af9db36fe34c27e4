/* The tracer's measure of its overhead, and what the report makes of it. */
#include "support/analyzer.h"

#include <signal.h>
#include <time.h>

static void save_with_cost(uint64_t dgemm_ns)
{
	struct builder *trace = new_trace(1);

	define_fact(trace, "run", "call_cost_ns", FACT_NUMBER, "40", 2);
	define_fact(trace, "run", "call_cost_inside_ns", FACT_NUMBER, "10", 2);
	start_thread(trace, 1);
	enter(trace, 0, DGETRF, INTEGERS(8, 8));
	for (uint64_t i = 0; i < 4; i++)
		leaf(trace, 2 * i * dgemm_ns, (2 * i + 1) * dgemm_ns, DGEMM, INTEGERS(1, 1, 1));
	leave(trace, 10 * dgemm_ns);
	leaf(trace, 10 * dgemm_ns, 10 * dgemm_ns + 10, DDOT, INTEGERS(1));
	save_trace(trace, "trace.bin", 11 * dgemm_ns);
}

/* dgetrf has 10 + 4 x 40 of 340 ns, and each dgemm 10 of 34. ddot is too small a row to matter. */
Test(overhead, is_named_where_it_is_a_large_part_of_a_row)
{
	save_with_cost(34);
	assert_contains(
		unwrapped(output_of("report")),
		"inflates the time of dgetrf (4 traced calls inside), dgemm (34ns a call): "
		"a traced call that does nothing reads as 10ns, and adds 40ns to its callers.");
	save_with_cost(1000);
	assert_lacks(output_of("report"), "Tracing itself");
}

Test(overhead, is_measured_and_leaves_no_call_in_the_trace)
{
	assert_calls(trace_steps("process", "dot=2", "2\n"), "ddot n=2" BLAS);

	const cJSON *tracer = json_at(analyze_json("sysinfo", "trace.bin"), "run");

	cr_assert_gt(json_number(tracer, "call_cost_ns"), 0);
	cr_assert_geq(json_number(tracer, "call_cost_inside_ns"), 0);
}

/* The sleep is the lower bound and the test's own clock the upper, so a slow machine does no harm.
 */
Test(overhead, a_killed_runs_times_are_right)
{
	const char *sleeping = preloading("libblas-sleeping.so");
	struct timespec start;
	struct timespec end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	struct outcome outcome = run(COMMAND(.argv = steps("process", "dot=200 die-inside=kill"),
					     .env = LIST(sleeping), .traced = true));
	clock_gettime(CLOCK_MONOTONIC, &end);
	cr_assert_eq(outcome.status, -SIGKILL);

	double ns = json_number(read_calls("trace.bin"), "0.duration_ns");

	cr_assert_geq(ns, 199e6);
	cr_assert_leq(ns, 1e9 * (double)(end.tv_sec - start.tv_sec) +
				  (double)(end.tv_nsec - start.tv_nsec));
}
