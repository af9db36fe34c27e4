/* Calls that are left without returning must not adopt the calls that follow them. */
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
