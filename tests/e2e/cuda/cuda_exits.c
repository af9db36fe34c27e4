/* Device time in a process that ends by _exit or exec, and at the end of a span. */
#include "cuda_support.h"
#include "support/summaries.h"

#include <signal.h>

static const char *const modes[] = {"DIAGTRACE_MODE=trace", SUMMARY};

static const cJSON *shapes_of(const char *words, const char *setting)
{
	struct command command = on_standins("steps", words, LIST(GPU_TIME, setting));

	command.traced = true;
	run_ok(command);
	return analyze_json("shapes", "trace.bin");
}

static void assert_all_timed(const char *words, int products)
{
	for (size_t i = 0; i < COUNT(modes); i++) {
		const cJSON *json = shapes_of(words, modes[i]);

		assert_number(only_named(json_at(json, "shapes"), "cublasDgemm"), "device_ns",
			      products * 2000);
		cr_assert_null(json_find(json, "caveats"));
	}
}

Test(cuda_exits, exit_at_once)
{
	assert_all_timed("start gemm=1 gemm=1 _exit", 2);
}

Test(cuda_exits, exec)
{
	assert_all_timed("start gemm=1 gemm=1 exec=/bin/true", 2);
}

Test(cuda_exits, an_exec_that_fails)
{
	assert_all_timed("start gemm=1 exec=/missing gemm=1 sync gemm=1", 3);
}

/* The kill shows what had been fetched by then. */
Test(cuda_exits, records_are_fetched_before_a_reset)
{
	struct command command =
		on_standins("steps", "start gemm=1 sync gemm=1 reset die", LIST(GPU_TIME));

	command.traced = true;
	cr_assert_eq(run(command).status, -SIGKILL);
	assert_number(top_node("trace.bin", "cublasDgemm"), "device_ns", 2 * 2000);
}

Test(cuda_exits, cupti_is_left_alone_once_it_has_shut_down)
{
	struct command command =
		on_standins("steps", "clean_up_at_exit start gemm=1", LIST(GPU_TIME));

	command.traced = true;
	assert_lacks(run_ok(command).err, "cupti:");
	assert_number(top_node("trace.bin", "cublasDgemm"), "device_ns", 2000);
}

static void assert_spans_are_timed(const char *const *settings)
{
	struct command command =
		on_standins("steps",
			    "start gemm=1 start_span=1.bin gemm=1 stop_span gemm=1 "
			    "start_span=2.bin gemm=1 gemm=1 stop_span gemm=1",
			    settings);

	command.traced = true;
	run_ok(command);
	for (int products = 1; products <= 2; products++) {
		const cJSON *json = analyze_json("shapes", formatted("%d.bin", products));
		const cJSON *shape = only_named(json_at(json, "shapes"), "cublasDgemm");

		assert_number(shape, "calls", products);
		assert_number(shape, "device_ns", products * 2000);
		cr_assert_null(json_find(json, "caveats"));
	}
}

Test(cuda_exits, each_span_has_its_device_time)
{
	for (size_t i = 0; i < COUNT(modes); i++)
		assert_spans_are_timed(LIST(GPU_TIME, "DIAGTRACE_START=idle", modes[i]));
	assert_spans_are_timed(LIST(GPU_TIME));
}

Test(cuda_exits, a_handler_leaves_cupti_alone)
{
	for (const char *const *kind = LIST("plain", "nodefer", "unblock"); *kind; kind++) {
		const cJSON *json =
			shapes_of(formatted("exit_on_signal=%s start gemm=1 signal", *kind), NULL);

		assert_number(json, "caveats.0.untimed_launches", 1);
	}
}

Test(cuda_exits, a_launch_that_hangs_does_not_stop_the_exit)
{
	const cJSON *json =
		shapes_of("start gemm=1 function=endless hang_in_thread _exit", "STANDIN_HANG=1");

	assert_number(json, "caveats.0.untimed_launches", 2);
}
