/* diff and scale on runs that lack some of their device time. */
#include "cuda_support.h"

#define MISSING "Device time is missing for 1 of 3 launches"

static void record(const char *name, const char *limit)
{
	struct command command =
		on_standins("steps", "start gemm=50 gemm=50 gemm=50",
			    LIST(GPU_TIME, formatted("DIAGTRACE_OUTPUT=%s", name), limit));

	command.traced = true;
	run_ok(command);
}

Test(cuda_gates, missing_device_time_does_not_pass_for_a_gain)
{
	record("whole.bin", NULL);
	record("part.bin", "STANDIN_RECORD_LIMIT=2");

	struct outcome gated = analyze("diff", "--fail-above", "10", "whole.bin", "part.bin");

	cr_assert_eq(gated.status, 2);
	assert_contains(gated.err, MISSING);
	assert_contains(gated.err, "part.bin lacks some of its device time");
	cr_assert_eq(analyze("diff", "--fail-above", "10", "whole.bin", "whole.bin").status, 0);
	cr_assert_eq(
		analyze("diff", "--fail-above", "10", "--metric", "calls", "whole.bin", "part.bin")
			.status,
		0);
	assert_contains(analyze("scale", "1=whole.bin", "2=whole.bin", "3=part.bin").err, MISSING);
}
