/* A rate is of the calls whose work was all timed, however the trace keeps them. */
#include "cuda_support.h"
#include "support/summaries.h"

#include <math.h>

/* The stand-in's product of 2 by 3 by 50 takes 2,000 ns. */
#define GEMM_RATE (2.0 * 2 * 3 * 50 / 2000)

static double rate_in(const char *input, const char *name)
{
	const cJSON *shape = only_named(json_at(analyze_json("shapes", input), "shapes"), name);

	return cJSON_GetNumberValue(json_at(shape, "gflops"));
}

static void assert_rate_in(const char *input, const char *name, double rate, const char *mode)
{
	double shown = rate_in(input, name);

	cr_assert(isnan(rate) ? isnan(shown) : fabs(shown - rate) < rate / 1000,
		  "%s, %s: %g and not %g", mode, input, shown, rate);
}

static void assert_rate(const char *words, const char *setting, const char *name, double rate)
{
	static const char *const modes[] = {"DIAGTRACE_MODE=trace", SUMMARY};

	for (size_t i = 0; i < COUNT(modes); i++) {
		struct command command =
			on_standins("steps", words, LIST(GPU_TIME, modes[i], setting));

		command.traced = true;
		cr_assert_eq(run(command).status, 0);
		assert_rate_in("trace.bin", name, rate, modes[i]);
		cr_assert_eq(analyze("reduce", "-o", ".once", "trace.bin").status, 0);
		assert_rate_in(".once", name, rate, modes[i]);
		cr_assert_eq(analyze("reduce", "-o", ".twice", ".once").status, 0);
		assert_rate_in(".twice", name, rate, modes[i]);
	}
}

Test(cuda_rates, with_calls_captured_into_a_graph)
{
	assert_rate("start stream gemm=50 capture gemm=50 gemm=50 gemm=50 end_capture replay", NULL,
		    "cublasDgemm", GEMM_RATE);
}

Test(cuda_rates, after_the_program_has_taken_cupti)
{
	assert_rate("start gemm=50 cupti_register cupti_enable gemm=50 gemm=50", NULL,
		    "cublasDgemm", GEMM_RATE);
}

Test(cuda_rates, with_dropped_records)
{
	assert_rate("start gemm=50 gemm=50 gemm=50", "STANDIN_RECORD_LIMIT=2", "cublasDgemm",
		    GEMM_RATE);
}

/* So many launches lie between the products that their work comes both before and after a summary
 * has added them up, and that the summary's table of launches goes round. */
Test(cuda_rates, over_a_long_run)
{
	assert_rate("start function=plain gemm=50 launch=270000 gemm=50 launch=5000 gemm=50",
		    "STANDIN_RECORD_LIMIT=272000", "cublasDgemm", GEMM_RATE);
}

/* A factorization is five launches. */
Test(cuda_rates, a_call_with_part_of_its_work_timed_does_not_count)
{
	trace_cuda_with(GPU_TIME, "getrf", "2 3 4\n");

	double whole = rate_in("trace.bin", "cusolverDnDgetrf");

	cr_assert_gt(whole, 0);
	assert_rate("start getrf getrf", "STANDIN_RECORD_LIMIT=6", "cusolverDnDgetrf", whole);
	assert_rate("start getrf", "STANDIN_RECORD_LIMIT=4", "cusolverDnDgetrf", NAN);
}

Test(cuda_rates, a_bench_line_for_many_calls_has_none)
{
	trace_cuda_with(GPU_TIME, "gemm=50 gemm=50", "150\n150\n");
	write_text("lines.sh", analyze("bench", "trace.bin").out);
	assert_rate_in("lines.sh", "cublasDgemm", NAN, "a log");
}

/* Format 2 recorded `start stream gemm=50 capture gemm=50 gemm=50 end_capture`. It does not say
 * how many of the calls were timed. */
Test(cuda_rates, an_older_summary_has_device_time_and_no_rate)
{
	const char *fixture = source_path("tests/fixtures/v2/device_summary.bin");
	const cJSON *shape =
		only_named(json_at(analyze_json("shapes", fixture), "shapes"), "cublasDgemm");

	assert_number(shape, "calls", 3);
	assert_number(shape, "device_ns", 2000);
	assert_unknown(shape, "gflops");
}
