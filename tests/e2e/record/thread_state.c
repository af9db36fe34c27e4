/* errno, floating-point state, stacks and signals. A run of 50,000 calls takes the tracer through
 * its slow paths too: making the file, and growing it. */
#include <errno.h>
#include <stdlib.h>

#include "support/fast_calls.h"
#include "support/subjects.h"

static const char *errno_output(void)
{
	return formatted("inside: %d\nafter: %d, changes: 0\n", EDOM, ERANGE);
}

Test(thread_state, errno_passes_in_and_out)
{
	assert_calls(trace_steps("thread-state", "errno=50000", errno_output()), "ddot x50000" BLAS,
		     "dgemv" BLAS);
	assert_takes_fast_path(COMMAND(.argv = steps("thread-state", "errno=50000")), 5000);
}

Test(thread_state, errno_survives_the_tracers_own_failure)
{
	write_text("file", "");

	struct outcome outcome =
		run_both_with_messages(COMMAND(.argv = steps("thread-state", "errno=2"),
					       .env = LIST("DIAGTRACE_OUTPUT=file/trace.bin")));

	cr_assert_str_eq(outcome.out, errno_output());
	assert_one_warning(outcome, "Not a directory");
}

Test(thread_state, rounding_traps_and_flags)
{
	assert_calls(trace_steps("thread-state", "floating-point=50000",
				 "0x1.0000000000001p+0, traps on, flags 0 then inexact\n"),
		     "sscal n=0" BLAS, "ddot x50000" BLAS, "dasum n=2" BLAS);
	assert_takes_fast_path(COMMAND(.argv = steps("thread-state", "floating-point=50000")),
			       5000);
}

Test(thread_state, first_call_on_a_16_kb_stack)
{
	assert_calls(trace_steps("thread-state", "small-stack", "1\n"), "ddot" BLAS);
}

Test(thread_state, warning_on_a_16_kb_stack)
{
	write_text("file", "");
	assert_one_warning(
		run_both_with_messages(COMMAND(.argv = steps("thread-state", "small-stack"),
					       .env = LIST("DIAGTRACE_OUTPUT=file/trace.bin"))),
		"Not a directory");
}

Test(thread_state, signal_mask_and_handlers)
{
	assert_calls(trace_steps("thread-state", "signal-state", "0 signals changed\n"),
		     "ddot" BLAS);
}

Test(thread_state, call_from_a_signal_handler)
{
	assert_calls(trace_steps("thread-state", "signal-inside", "0 unhandled\n"), "dgemv" BLAS,
		     "  dasum .result=2" BLAS, "  ddot" BLAS);
}

Test(thread_state, call_from_a_handler_on_a_higher_stack)
{
	assert_calls(trace_steps("thread-state", "signal-on-higher-stack", "0 unhandled\n"),
		     "dgemv" BLAS, "  dasum .result=2" BLAS, "  ddot" BLAS);
}

/* Most of the loop's time is the tracer's, so most of the signals interrupt it. */
Test(thread_state, calls_from_handlers_that_interrupt_the_tracer)
{
	expect_output(COMMAND(.argv = steps("thread-state", "signal-storm=2000")), "");
	cr_assert_eq(profiled_calls("trace.bin", "ddot"),
		     strtol(read_file("count", NULL), NULL, 10));
	cr_assert_eq(profiled_calls("trace.bin", "dasum"), 2000);

	const cJSON *shapes = json_at(analyze_json("shapes", "trace.bin"), "shapes");
	const cJSON *shape;
	int recorded = 0;

	cJSON_ArrayForEach(shape, shapes)
		recorded += !json_find(shape, "counted");
	cr_assert_eq(recorded, 2, "garbled: %s", cJSON_PrintUnformatted(shapes));
	assert_takes_fast_path(COMMAND(.argv = steps("thread-state", "signal-storm=2000")), 100);
}
