/* BLAS and LAPACK lose nothing by lying beneath another family's call. */
#include "support/installed.h"

#include <string.h>

static void trace_solver(const char *variable)
{
	const char *preload = program_path("extended-catalog/libdiagtrace.so");

	run_ok(COMMAND(.argv = LIST(program_path("toy-solver")),
		       .env = EXTENDED(reference_backend().env, formatted("LD_PRELOAD=%s", preload),
				       variable)));
}

#define view(...) \
	run(COMMAND(.argv = LIST(program_path("extended-catalog/diag-analyze"), __VA_ARGS__))).out

Test(beneath_a_solver, the_outermost_calls_are_recorded_whole)
{
	trace_solver(NULL);
	const cJSON *calls = parse_json_lines(view("calls", "--format", "json"));

	assert_count(calls, "ddot n=2 .depth=1", 5000);
}

Test(beneath_a_solver, a_failure_is_found_and_captured)
{
	trace_solver("DIAGTRACE_CAPTURE=errors");
	assert_contains(view("check"), "dpotrf gave info = 2");
	cr_assert(file_exists("trace.dpotrf.1.npz"));
	assert_lacks(view("check"), "dpotrf2");
}

Test(beneath_a_solver, a_nan_is_found)
{
	trace_solver("DIAGTRACE_CHECK=nan");
	assert_contains(view("check"), "[nan-input]");
	assert_contains(view("check"), "ddot@5001 n=3");
}

Test(beneath_a_solver, the_level_1_bench_lines_are_the_outermost_blas_calls)
{
	trace_solver(NULL);
	const char *lines = view("bench", "--levels", "1");

	assert_contains(lines, "diag-bench dpotrf --uplo U --n 2 ");
	assert_contains(lines, "calls=5000 ");
	assert_lacks(lines, "dpotrf2");
	assert_lacks(lines, "level=");
	assert_lacks(view("profile", "--levels", "1"), "dpotrf");
}
