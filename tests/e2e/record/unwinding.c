/* Calls that are left without returning must not adopt the calls that follow them. */
#include "support/fast_calls.h"
#include "support/subjects.h"

#define UNWOUND " .ended=unwound .duration_ns=null" BLAS

/* Two calls are left at once: first at the top level, then within a third that returns. */
static void assert_both_escapes(const cJSON *calls)
{
	assert_calls(calls, "dgemv" UNWOUND, "  dgemv" UNWOUND, "ddot n=1" BLAS, "dgemv" BLAS,
		     "  dgemv" UNWOUND, "    dgemv" UNWOUND, "  ddot n=1" BLAS, "ddot n=2" BLAS);
}

Test(unwinding, exception)
{
	assert_both_escapes(
		trace_steps("throw", "", "illegal argument\n1\nillegal argument\n1\n2\n"));
}

Test(unwinding, longjmp)
{
	assert_both_escapes(trace_steps("escapes", "longjmp longjmp-within", "1\n1\n2\n"));
}

Test(unwinding, fortified_longjmp)
{
	const char *nm = require_command("nm", "binutils");

	assert_contains(
		run_ok(COMMAND(.argv = LIST(nm, "-D", program_path("escapes-fortified")))).out,
		"__longjmp_chk");
	assert_both_escapes(
		trace_steps("escapes-fortified", "longjmp longjmp-within", "1\n1\n2\n"));
}

Test(unwinding, siglongjmp_from_a_crash)
{
	assert_calls(trace_steps("escapes", "survive-crash", "1\n"),
		     "ddot incx=1 .result=null" UNWOUND, "ddot incx=0" BLAS);
}

Test(unwinding, siglongjmp_from_handlers_that_interrupt_the_tracer)
{
	expect_output(COMMAND(.argv = steps("escapes", "jump-storm=1000")), "2\n");
	assert_undamaged("trace.bin");
	cr_assert_lt(file_size("trace.bin"),
		     2000 * platform_page_size() + 32 * (size_t)profiled_calls("trace.bin", "ddot"),
		     "%zu bytes", file_size("trace.bin"));

	const cJSON *profile = json_at(analyze_json("profile", "trace.bin"), "profile");
	const cJSON *shapes = json_at(analyze_json("shapes", "trace.bin"), "shapes");

	cr_assert(cJSON_GetArraySize(profile) == 1 && !json_find(profile, "0.children.0"),
		  "wrongly nested: %s", cJSON_PrintUnformatted(profile));
	cr_assert(cJSON_GetArraySize(shapes) == 2 &&
			  json_number(shapes, "1.args.n") + json_number(shapes, "0.args.n") == 3,
		  "garbled: %s", cJSON_PrintUnformatted(shapes));
	assert_takes_fast_path(COMMAND(.argv = steps("escapes", "jump-storm=1000")), 100);
}

Test(unwinding, pthread_exit)
{
	assert_calls(trace_steps("escapes", "pthread_exit", "1\nexited\n2\n"), "dgemv" UNWOUND,
		     "ddot n=1" BLAS, "ddot n=2" BLAS);
}

Test(unwinding, cancellation)
{
	assert_calls(trace_steps("escapes", "cancel", "1\ncancelled\n2\n"), "dgemv" UNWOUND,
		     "ddot n=1" BLAS, "ddot n=2" BLAS);
}

Test(unwinding, tracer_adds_no_cancellation_point)
{
	assert_calls(trace_steps("escapes", "pending-cancel", "returned\n2\n"), "ddot n=1" BLAS,
		     "ddot n=2" BLAS);
}
