/* The GPU's share of a run, gpu-idle and gpu-sync, on exact traces. */
#include "gpu_script.h"
#include "support/browser.h"

#include <math.h>

#define TURNS 40
#define LOADER 20
#define COPY_IN 21
#define MODEL 22
#define ITEM 25
#define END 30

static struct script *started(void)
{
	struct script *script = script_new("9.0");

	script_start(script);
	return script;
}

/* Each turn loads data, launches ten kernels, and perhaps waits. */
static void train(struct script *script, uint64_t load_ns, uint64_t kernels_ns, bool waits)
{
	for (int turn = 0; turn < TURNS; turn++) {
		script->now += load_ns;
		for (int i = 0; i < 10; i++)
			launch(script, MODEL, kernels_ns / 10);
		if (waits)
			wait_at(script, ITEM);
	}
	wait_at(script, END);
}

static void assert_only_finding(const char *kind, unsigned line, uint64_t cost_ns,
				const char *words)
{
	const cJSON *findings = script_findings();

	assert_json(findings, formatted("[{'kind':'%s','source':{'line':%u}}]", kind, line));
	assert_contains(json_string(findings, "0.message"), words);

	double cost = cJSON_GetNumberValue(json_at(findings, "0.cost_ns"));

	cr_assert(fabs(cost / (double)cost_ns - 1) < 0.03, "%g, not %g", cost, (double)cost_ns);
	assert_contains(script_report(), formatted("[%s]", kind));
}

static const cJSON *devices(void)
{
	return json_at(analyze_json("report", "trace.bin"), "time.devices");
}

Test(gpu_idle, the_split_is_a_union_over_streams_for_each_device)
{
	struct script *script = started();

	/* In ms from the first work: kernels 0-100 and 50-150, a copy 120-200, a kernel 500-600. */
	launch(script, MODEL, 100 * MS);
	script->now += 50 * MS - LAUNCH_NS;
	script->stream = 1;
	launch(script, MODEL, 100 * MS);
	script->now += 70 * MS - LAUNCH_NS;
	script->stream = 2;
	copy_at(script, COPY_IN, 80 * MS, 0);
	script->now += 380 * MS - LAUNCH_NS;
	launch(script, MODEL, 100 * MS);
	script->device = script->stream = 3;
	launch(script, MODEL, 7 * MS);
	script_save(script);
	assert_json(devices(), "[{'device':0,'busy_ns':250000000,'copy_ns':50000000,"
			       "'idle_ns':300000000,'outside_ns':3000010000},"
			       "{'device':3,'busy_ns':7000000,'copy_ns':0,'idle_ns':0}]");
	assert_contains(script_report(), "257ms   4%  GPU busy, summed over 2: from 0% (GPU 3 of "
					 "process 100) to 7% (GPU 0");
	assert_contains(script_report(), "on the host (of 3.60s; the GPU rows are of 7.20s):");
	assert_contains(output_of("export", "--format", "html", "trace.bin"), "GPU copying");
}

Test(gpu_idle, a_device_bound_loop_gets_no_finding)
{
	for (int waits = 0; waits < 2; waits++) {
		struct script *script = started();

		train(script, waits ? 100 * US : 20 * MS, 30 * MS, waits);
		script_save(script);
		assert_json(script_findings(), "[]");
		assert_contains(script_report(), "GPU busy\n");
	}
}

Test(gpu_idle, loading_weights_and_compiling_are_not_blamed_on_the_loop)
{
	struct script *script = started();

	for (int i = 0; i < 200; i++) {
		copy_at(script, 5, 5 * MS, TRACE_FROM_PAGEABLE);
		wait_at(script, 5);
	}
	launch(script, 6, MS);
	script->now += 4000 * MS;
	launch(script, MODEL, 100 * MS);
	script->now += 4000 * MS;
	script->kernel = OTHER_KERNEL;
	train(script, 0, 30 * MS, false);
	script_save(script);
	assert_json(script_findings(), "[]");
}

Test(gpu_idle, samples_name_the_line_that_starves_the_device)
{
	struct script *script = script_new("9.0");

	define_line_time(script->trace, 1, START_UP_NS);
	define_line_time(script->trace, LOADER, 50 * MS * TURNS);
	script_start(script);
	train(script, 50 * MS, 10 * MS, false);
	script_save(script);
	assert_only_finding("gpu-idle", LOADER, 40 * MS * (TURNS - 1),
			    "in 39 gaps, while the host was at train.py:20");
	assert_contains(json_string(script_findings(), "0.fix"), "num_workers");
}

static void use_device(struct script *script, unsigned device)
{
	script->device = script->stream = device;
}

Test(gpu_idle, a_starved_device_is_named_beside_a_busy_one)
{
	for (uint64_t kernel_ns = 50 * MS; kernel_ns >= 10 * MS; kernel_ns /= 5) {
		struct script *script = started();

		for (int turn = 0; turn < TURNS; turn++) {
			script->now += 50 * MS;
			use_device(script, 0);
			launch(script, COPY_IN, 51 * MS);
			use_device(script, 1);
			launch(script, MODEL, kernel_ns);
		}
		script_save(script);
		if (kernel_ns == 50 * MS)
			assert_json(script_findings(), "[]");
	}
	assert_only_finding("gpu-idle", COPY_IN, 40 * MS * (TURNS - 1), "GPU 1 was idle for ");
}

Test(gpu_idle, launches_that_fill_one_device_do_not_make_another_launch_bound)
{
	struct script *script = started();

	for (int turn = 0; turn < 20000; turn++) {
		use_device(script, turn % 100 == 0);
		launch(script, MODEL, 11 * US);
	}
	script_save(script);
	assert_json(script_findings(), "[]");
}

Test(gpu_idle, the_report_of_several_ranks_has_room_for_names)
{
	for (int rank = 0; rank < 2; rank++) {
		struct script *script = started();

		script->trace->header.pid += (uint32_t)rank;
		script->trace->header.rank = rank;
		train(script, 0, 300 * MS, false);
		script_save(script);
		run_ok(COMMAND(.argv = LIST("mv", "trace.bin", formatted("trace.r%d.bin", rank))));
	}
	assert_contains(strstr(output_of("report", "."), "Inside the calls"),
			"  cuLaunchKernel usual\n");
}

Test(gpu_idle, a_launchers_time_counts_for_the_device_as_for_the_host)
{
	struct script *script = started();

	script->trace->header.other_wall_ns = 4000 * MS;
	train(script, 0, 75 * MS, false);
	script_save(script);
	assert_contains(script_report(), "3.00s  30%  GPU busy\n");
	assert_contains(script_report(), "7.00s  70%  before the GPU's first work");
	assert_contains(script_report(), "on the host:\n    3.00s  30%  GPU libraries");
}

Test(gpu_idle, a_wait_that_hides_little_is_not_the_cause)
{
	struct script *script = started();

	train(script, 100 * MS, 20 * MS, true);
	script_save(script);
	assert_only_finding("gpu-idle", MODEL, 100 * MS * (TURNS - 1),
			    "between train.py:25 and train.py:22");
}

Test(gpu_idle, a_traced_call_on_the_host_is_named)
{
	struct script *script = started();

	for (int turn = 0; turn < TURNS; turn++) {
		launch(script, MODEL, MS);
		use_source(script->trace, ITEM);
		leaf(script->trace, script->now, script->now + 31 * MS, DGESV, INTEGERS(900, 1));
		script->now += 31 * MS;
	}
	script_save(script);
	assert_only_finding("gpu-idle", ITEM, 30 * MS * (TURNS - 1), "in dgesv at train.py:25");
}

Test(gpu_idle, a_launch_bound_loop_is_called_that_whatever_the_clocks_difference)
{
	static const int64_t skews[][2] = {{0, 0}, {700000, 0}, {-700000, 0}, {0, 50}, {0, -50}};

	for (size_t i = 0; i < COUNT(skews); i++) {
		struct script *script = started();

		script->skew_ns = skews[i][0];
		script->drift_per_million = skews[i][1];
		for (int turn = 0; turn < 20000; turn++) {
			launch(script, MODEL, 2 * US);
			script->now += 5 * US;
		}
		wait_at(script, END);
		script_save(script);
		assert_only_finding("gpu-idle", MODEL, 13 * US * 20000,
				    "took 15.0us each on the host and ran for 2.00us");
		assert_contains(json_string(script_findings(), "0.fix"), "CUDA graphs");
	}
}

Test(gpu_idle, losing_a_core_between_launches_is_no_second_cause)
{
	struct script *script = started();

	script->trace->header.flags |= TRACE_HAS_CPU_WAIT;
	script->trace->header.cpu_wait_ns = 200 * MS;
	for (int turn = 0; turn < 20000; turn++) {
		launch(script, MODEL, 2 * US);
		script->now += turn % 500 ? 0 : 4 * MS;
	}
	script_save(script);
	assert_only_finding("gpu-idle", MODEL, 8 * US * 20000, "launch-bound");
}

Test(gpu_idle, a_crowded_machine_does_not_hide_a_slow_loader)
{
	struct script *script = started();

	script->trace->header.flags |= TRACE_HAS_CPU_WAIT;
	script->trace->header.cpu_wait_ns = 2000 * MS;
	script->trace->header.rank = 2;
	for (int turn = 0; turn < TURNS; turn++) {
		script->now += 20 * MS;
		launch(script, COPY_IN, 2 * US);
		for (int i = 0; i < 500; i++)
			launch(script, MODEL, 2 * US);
	}
	script_save(script);
	assert_contains(
		json_string(script_findings(), "0.message"),
		"on rank 2, in 39 gaps, while the host was between train.py:22 and train.py:21");
}

Test(gpu_idle, work_that_was_launched_in_time_is_not_the_hosts_fault)
{
	struct script *script = started();

	for (int turn = 0; turn < 1000; turn++) {
		launch(script, MODEL, MS);
		script->free_at[0] += turn ? MS : 0; /* another process has the device */
		script->now += turn ? 0 : 2 * MS;
	}
	wait_at(script, END);
	script_save(script);
	assert_json(script_findings(), "[]");
}

Test(gpu_sync, a_wait_that_keeps_the_host_from_running_ahead_is_the_one_cause)
{
	struct script *script = started();

	train(script, 20 * MS, 30 * MS, true);
	script_save(script);
	assert_only_finding("gpu-sync", ITEM, 20 * MS * (TURNS - 1),
			    "train.py:25 waited for the GPU 40 times");
	assert_contains(json_string(script_findings(), "0.fix"), ".item()");
}

Test(gpu_sync, a_wait_before_the_backward_pass_is_blamed_across_threads)
{
	struct script *script = started();

	for (int turn = 0; turn < TURNS; turn++) {
		launch(script, MODEL, 30 * MS);
		wait_at(script, ITEM);
		script->now += 20 * MS;
		launch_backward(script, 30 * MS);
	}
	script_save(script);
	assert_only_finding("gpu-sync", ITEM, 20 * MS * TURNS,
			    "in untraced code after train.py:25");
	assert_lacks(json_string(script_findings(), "0.fix"), "requests");
}

Test(gpu_idle, a_backward_pass_does_not_hide_the_lines_round_a_gap)
{
	struct script *script = started();

	for (int turn = 0; turn < TURNS; turn++) {
		script->now += 50 * MS;
		launch(script, MODEL, 5 * MS);
		launch_backward(script, 4 * MS);
		launch(script, ITEM, MS);
	}
	script_save(script);
	assert_only_finding("gpu-idle", MODEL, 40 * MS * (TURNS - 1),
			    "between train.py:25 and train.py:22");
}

Test(gpu_idle, a_loop_that_may_be_a_servers_is_not_simply_called_slow)
{
	for (uint64_t pause_ns = 20 * MS; pause_ns <= 200 * MS; pause_ns *= 10) {
		struct script *script = started();

		train(script, pause_ns, 30 * MS, true);
		script_save(script);
		assert_contains(json_string(script_findings(), "0.fix"), "waiting for requests");
	}
}

Test(gpu_idle, looking_for_gaps_does_not_count_the_launches_again)
{
	struct script *script = started();

	train(script, 50 * MS, 10 * MS, false);
	script->is_untimed = true;
	launch(script, MODEL, MS);
	script_save(script);
	assert_contains(unwrapped(script_report()), "missing for 1 of 401 launches");
}

Test(gpu_idle, many_launches_and_very_long_ones_keep_their_times)
{
	struct script *script = started();

	for (uint64_t i = 1; i <= 70000; i++)
		launch(script, MODEL, i);
	launch(script, MODEL, UINT64_C(1) << 32);
	launch(script, MODEL, 9000 * MS + 1);
	script_save(script);
	assert_number(analyze_json("profile", "trace.bin"), "profile.0.device_ns",
		      UINT64_C(70000) * 70001 / 2 + (UINT64_C(1) << 32) + 9000 * MS + 1);
}

Test(gpu_sync, reading_a_scalar_after_each_tiny_kernel_is_a_wait)
{
	struct script *script = started();

	for (int turn = 0; turn < 10000; turn++) {
		launch(script, MODEL, 2 * US);
		copy_at(script, ITEM, US, TRACE_TO_PAGEABLE);
		wait_at(script, ITEM);
	}
	script_save(script);
	assert_only_finding("gpu-sync", ITEM, 19 * US * 10000, "waited for the GPU 10000 times");
}

Test(gpu_sync, a_copy_is_blamed_only_if_it_is_pageable)
{
	for (unsigned pageable = 0; pageable <= TRACE_FROM_PAGEABLE; pageable++) {
		struct script *script = started();

		for (int turn = 0; turn < TURNS; turn++) {
			copy_at(script, COPY_IN, 10 * MS, pageable);
			launch(script, MODEL, 20 * MS);
		}
		script_save(script);
		assert_number(devices(), "0.copy_ns", 10 * MS * TURNS);
		if (!pageable)
			assert_json(script_findings(), "[]");
	}
	assert_only_finding("gpu-sync", COPY_IN, 10 * MS * (TURNS - 1),
			    "train.py:21 copied from pageable memory 40 times");
	assert_contains(json_string(script_findings(), "0.fix"), "pin_memory=True");
}

Test(gpu_idle, work_that_was_not_measured_is_not_called_idle)
{
	struct script *script = started();

	for (int part = 0; part < 3; part++) {
		script->is_untimed = part == 1;
		train(script, 0, 30 * MS, false);
	}
	script_save(script);
	assert_json(devices(), "[{'busy_ns':2400000000,'idle_ns':null}]");
	assert_json(script_findings(), "[]");
	assert_contains(script_report(), "some of its work was not measured");
	assert_lacks(script_report(), "GPU idle");
}

Test(gpu_idle, a_summary_says_that_it_cannot_tell)
{
	struct script *script = started();

	train(script, 50 * MS, 10 * MS, false);
	script_save(script);
	cr_assert_eq(analyze("reduce", "-o", "reduced", "trace.bin").status, 0);
	assert_unknown(analyze_json("report", "reduced"), "time.devices");
	assert_contains(analyze("report", "reduced").out, "its idle time is not known");
	assert_lacks(analyze("check", "reduced").out, "gpu-idle");
}

Test(gpu_idle, the_page_shows_idle_time_apart_from_work, .fini = close_browser)
{
	struct script *script = started();

	train(script, 50 * MS, 10 * MS, true);
	script_save(script);
	cr_assert_eq(analyze("export", "-o", "run.html", "trace.bin").status, 0);
	open_page("run.html");
	assert_evaluates("[...document.querySelectorAll('#time-rows .bar div')].slice(0, 3)"
			 ".map(fill => fill.className)",
			 "note,untraced,untraced");
	assert_contains(texts(".main-call"), "cuStreamSynchronize, 40 calls");
}
