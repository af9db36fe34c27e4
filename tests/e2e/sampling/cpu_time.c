/* A trace's CPU time and time waiting for a core, against what the kernel told the program. */
#include "sampling_support.h"

#include <signal.h>

static const cJSON *trace_busy(const char *words)
{
	return parse_json(run(COMMAND(.argv = steps("busy", words), .traced = true)).out);
}

/* The trace starts a little after the process, and ends a little after the program's reading. */
static void assert_cpu_time(const cJSON *report, double expected_ns)
{
	assert_between(json_number(report, "time.cpu_ns"), expected_ns - 50 * MS,
		       expected_ns + 50 * MS, "cpu_ns");
}

static double stated_wait_ns(const cJSON *usage)
{
	if (json_number(usage, "cpu_wait_ns") == 0)
		skip_as_expected(KERNEL_LIMIT, "the kernel keeps no scheduler statistics");
	return json_number(usage, "cpu_wait_ns");
}

Test(cpu_time, threads_that_ended_count)
{
	if (!file_exists("/proc/self/schedstat"))
		skip_as_expected(KERNEL_LIMIT, "the kernel keeps no scheduler statistics");

	const cJSON *usage = trace_busy("rivals=call usage");
	const cJSON *report = report_of("trace.bin");
	double wait_ns = stated_wait_ns(usage);

	assert_cpu_time(report, json_number(usage, "cpu_ns"));
	assert_between(json_number(report, "time.cpu_wait_ns"), 0.8 * wait_ns, 1.5 * wait_ns,
		       "cpu_wait_ns");
}

Test(cpu_time, a_forked_child_has_only_its_own)
{
	const cJSON *usage = trace_busy("dot spin=200 fork dot spin=100 usage");

	assert_cpu_time(report_of(formatted("trace.%.0f.bin", json_number(usage, "pid"))),
			json_number(usage, "cpu_ns"));
	assert_cpu_time(report_of("trace.bin"), 200 * MS);
}

Test(cpu_time, time_before_an_exec_counts_once)
{
	const cJSON *usage = trace_busy("dot spin=150 exec dot spin=100 usage");

	assert_cpu_time(report_of("."), json_number(usage, "cpu_ns"));
}

Test(cpu_time, a_process_killed_in_its_first_call_has_it)
{
	const cJSON *usage = trace_busy("spin=150 usage die-in-call=0");

	assert_cpu_time(report_of("trace.bin"), json_number(usage, "cpu_ns"));
}

Test(cpu_time, a_killed_process_has_it_up_to_its_last_call)
{
	const cJSON *usage = trace_busy("dot spin=200 dot usage die");

	assert_cpu_time(report_of("trace.bin"), json_number(usage, "cpu_ns"));
}

Test(cpu_time, run_sees_a_killed_process_to_its_end)
{
	struct outcome outcome =
		run(COMMAND(.argv = LIST(RUN, BUSY, "dot", "spin=300", "usage", "die")));
	const cJSON *report = report_of("trace.bin");

	cr_assert_eq(outcome.status, -SIGKILL);
	assert_cpu_time(report, json_number(parse_json(outcome.out), "cpu_ns"));
	cr_assert_geq(json_number(report, "time.untraced_ns"), 290 * MS);
}

Test(cpu_time, run_counts_the_call_that_was_killed_as_traced)
{
	run(COMMAND(.argv = LIST(RUN, BUSY, "die-in-call=200")));
	cr_assert_geq(json_number(report_of_run(), "time.traced_ns"), 190 * MS);
}

Test(cpu_time, run_counts_processes_that_wrote_no_trace)
{
	run_ok(COMMAND(.argv = LIST(RUN, "sh", "-c", "$0 spin=200; $0 dot; $0 spin=100", BUSY)));

	const cJSON *report = report_of_run();

	assert_between(json_number(report, "time.cpu_ns"), 295 * MS, 450 * MS, "cpu_ns");
	cr_assert_geq(json_number(report, "time.wall_ns"), 295 * MS);
	cr_assert_geq(json_number(report, "time.untraced_ns"), 295 * MS);
}

Test(cpu_time, older_formats_do_not_know_it)
{
	for (const char *const *name = LIST("v1/killed.bin", "v2/summary.bin", "v2/reduced.bin");
	     *name; name++) {
		const cJSON *report = report_of(source_path(formatted("tests/fixtures/%s", *name)));

		cr_assert(json_number(report, "time.wall_ns") > 0);
		assert_json(json_at(report, "time"),
			    "{'cpu_ns': null, 'cpu_wait_ns': null, 'elsewhere': null}");
	}
}
