/* What becomes of device time when a process is killed, and what the views say is missing. */
#include "cuda_support.h"
#include "support/summaries.h"

#include <signal.h>
#include <string.h>

#define GRAPH_STEPS "start gemm=4 gemm=4 function=plain unseen_graph replay"

static const char *const modes[] = {"DIAGTRACE_MODE=trace", SUMMARY};

static int record_steps(const char *words, const char *const *settings)
{
	struct command command = on_standins("steps", words, settings);

	command.traced = true;
	return run(command).status;
}

static void assert_said_everywhere(const char *input, const char *kind, const char *text)
{
	static const char *const listings[] = {"shapes", "bench", "profile", "report"};

	assert_contains(analyze("report", input).out, text);
	assert_contains(analyze("export", "--format", "html", input).out, text);
	for (size_t i = 0; i < COUNT(listings); i++) {
		const cJSON *json = analyze_json(listings[i], input);

		assert_contains(analyze(listings[i], input).out, text);
		assert_contains(analyze(listings[i], "--format", "csv", input).err, text);
		assert_string(json, "caveats.0.kind", kind);
		assert_contains(json_string(json, "caveats.0.message"), text);
	}
}

Test(cuda_caveats, a_kill_keeps_what_the_program_had_waited_for_and_counts_the_rest)
{
	for (size_t i = 0; i < COUNT(modes); i++) {
		cr_assert_eq(record_steps("start gemm=1 gemm=1 gemm=1 sync gemm=1 gemm=1 die",
					  LIST(GPU_TIME, modes[i])),
			     -SIGKILL);
		cr_assert_eq(analyze("reduce", "-o", ".reduced", "trace.bin").status, 0);
		for (const char *const *input = LIST("trace.bin", ".reduced"); *input; input++) {
			const cJSON *json = analyze_json("shapes", *input);

			assert_number(only_named(json_at(json, "shapes"), "cublasDgemm"),
				      "device_ns", 3 * 2000);
			assert_number(json, "caveats.0.untimed_launches", 2);
			assert_number(json, "caveats.0.launches", 5);
			assert_said_everywhere(*input, "untimed-launches",
					       "missing for 2 of 5 launches: the process ended");
		}
	}
}

Test(cuda_caveats, a_summary_counts_the_launches_that_it_has_added_up)
{
	record_steps("start function=plain launch=30000",
		     LIST(GPU_TIME, SUMMARY, "STANDIN_RECORD_LIMIT=1000"));
	assert_contains(analyze("trace.bin").out, "missing for 29000 of 30000 launches.");
}

Test(cuda_caveats, a_summary_loses_nothing_to_other_calls_between_its_launches)
{
	record_steps("start function=plain launch=30000",
		     LIST(GPU_TIME, SUMMARY, "STANDIN_CORRELATION_STEP=1024"));

	const cJSON *json = analyze_json("shapes", "trace.bin");

	assert_number(only_named(json_at(json, "shapes"), "cuLaunchKernel"), "device_ns",
		      30000 * 100);
	cr_assert_null(json_find(json, "caveats"));
}

Test(cuda_caveats, a_whole_run_has_none)
{
	for (size_t i = 0; i < COUNT(modes); i++) {
		record_steps("start stream copy getrf sync capture gemm=1 end_capture gemm=1",
			     LIST(GPU_TIME, modes[i]));
		cr_assert_null(json_find(analyze_json("shapes", "trace.bin"), "caveats"));
		assert_lacks(analyze("trace.bin").out, "missing");
	}
}

Test(cuda_caveats, graphs)
{
	for (const char *const *setting = LIST(GPU_TIME, SUMMARY, "DIAGTRACE_INCLUDE=cublas");
	     *setting; setting++) {
		record_steps(GRAPH_STEPS, LIST(*setting));
		assert_said_everywhere("trace.bin", "graph-replays", "could not follow it");
	}
}

Test(cuda_caveats, hip_graphs)
{
	run_ok(COMMAND(.argv = steps("rocm-6/calls", "create=0 gemm=96 graph"), .traced = true,
		       .env = LIST("DIAGTRACE_INCLUDE=rocblas")));
	assert_said_everywhere("trace.bin", "graph-replays", "could not follow it");
}

Test(cuda_caveats, a_bench_list_with_one_is_still_a_script_and_a_log)
{
	record_steps(GRAPH_STEPS, NULL);

	const char *list = analyze("bench", "trace.bin").out;

	assert_contains(list, "\n# A GPU graph was built");
	write_text("lines.sh", list);
	assert_number(analyze_json("bench", "lines.sh"), "bench.0.calls", 2);
}
