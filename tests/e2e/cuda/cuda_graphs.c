/* What CUDA graphs replay: how often each captured call ran, and for how long. */
#include "cuda_support.h"
#include "support/summaries.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The stand-in's kernels take these times. */
#define GEMM_NS 2000
#define PLAIN_NS 100
#define SCALE_NS 30

#define SCALE "function=_ZN3app5scaleIdLi4EEEvPT_i"
#define TRACE "DIAGTRACE_MODE=trace"

/* How many times each kind of work ran. The products are told apart by their k. */
struct runs {
	int small;    /* gemm=4 */
	int large;    /* gemm=8 */
	int launched; /* `plain`, by a call of cuLaunchKernel */
	int plain;    /* these two by name, with no call */
	int scale;
};

static int record(const char *words, const char *const *settings)
{
	struct command command =
		on_standins("steps", formatted("start stream function=plain %s", words), settings);

	command.traced = true;
	return run(command).status;
}

/* Sums a member over the shapes of one function whose argument, as JSON, contains `value`. */
static double sum_of(const cJSON *json, const char *name, const char *argument, const char *value,
		     const char *member)
{
	const cJSON *shape;
	double sum = 0;

	cJSON_ArrayForEach(shape, json_at(json, "shapes")) {
		const cJSON *given = cJSON_GetObjectItem(json_at(shape, "args"), argument);
		const cJSON *part = cJSON_GetObjectItem(shape, member);

		if (strcmp(json_string(shape, "name"), name) == 0 && given &&
		    strstr(cJSON_PrintUnformatted(given), value) && cJSON_IsNumber(part))
			sum += part->valuedouble;
	}
	return sum;
}

static void assert_runs_in(const char *input, struct runs runs, bool is_timed, const char *context)
{
	const struct {
		const char *name;
		const char *argument;
		const char *value;
		int count;
		int ns;
	} rows[] = {
		{"cublasDgemm", "k", "4", runs.small, GEMM_NS},
		{"cublasDgemm", "k", "8", runs.large, GEMM_NS},
		{"cuLaunchKernel", "kernel", "gemm", runs.small + runs.large, GEMM_NS},
		{"cuLaunchKernel", "kernel", "plain", runs.launched, PLAIN_NS},
		{"graph_kernel", "kernel", "plain", runs.plain, PLAIN_NS},
		{"graph_kernel", "kernel", "scale", runs.scale, SCALE_NS},
	};
	const cJSON *json = analyze_json("shapes", input);

	for (size_t i = 0; i < COUNT(rows); i++) {
		double calls = sum_of(json, rows[i].name, rows[i].argument, rows[i].value, "calls");
		double ns =
			sum_of(json, rows[i].name, rows[i].argument, rows[i].value, "device_ns");

		cr_assert(calls == rows[i].count && ns == is_timed * rows[i].count * rows[i].ns,
			  "%s, %s: %s %s has %g calls and %g ns, and not %d calls", context, input,
			  rows[i].name, rows[i].value, calls, ns, rows[i].count);
	}
	cr_assert_null(json_find(only_named(json_at(json, "shapes"), "cuGraphLaunch"), "device_ns"),
		       "%s", context);
}

static const char *caveat_in(const char *input)
{
	const cJSON *json = analyze_json("shapes", input);

	cr_assert_null(json_find(json, "caveats.1"));
	return json_find(json, "caveats") ? json_string(json, "caveats.0.message") : "";
}

/* In a full trace and a summary, each with and without device time, and one of each reduced. */
static void assert_runs(const char *words, struct runs runs)
{
	for (int variant = 0; variant < 4; variant++) {
		const char *mode = variant & 1 ? SUMMARY : TRACE;
		bool is_timed = variant & 2;
		const char *context = formatted("%s, %s, timed %d", words, mode, is_timed);

		cr_assert_eq(record(words, LIST(mode, is_timed ? GPU_TIME : NULL)), 0, "%s",
			     context);
		assert_runs_in("trace.bin", runs, is_timed, context);
		if (variant == 1 || variant == 2) {
			cr_assert_eq(analyze("reduce", "-o", ".reduced", "trace.bin").status, 0);
			assert_runs_in(".reduced", runs, is_timed, context);
		}
	}
	cr_assert_str_empty(caveat_in("trace.bin"), "%s", words);
}

static const char *repeated(const char *words, int count)
{
	return count == 0 ? "" : formatted("%s %s", words, repeated(words, count - 1));
}

static const char *warm_up_capture_and_replays(void)
{
	return formatted("gemm=4 capture %s end_capture replay=100", repeated("gemm=4", 32));
}

Test(cuda_graphs, one_warm_up_32_captured_and_100_replays)
{
	assert_runs(warm_up_capture_and_replays(), (struct runs){.small = 3201});
}

Test(cuda_graphs, every_view_has_the_replays_once)
{
	record(warm_up_capture_and_replays(), LIST(GPU_TIME));

	const cJSON *report = analyze_json("report", "trace.bin");
	const cJSON *gemm = top_node("trace.bin", "cublasDgemm");

	assert_number(gemm, "calls", 3201);
	assert_number(gemm, "replayed_calls", 3200);
	assert_number(gemm, "device_ns", 3201 * GEMM_NS);
	assert_number(top_node("trace.bin", "cuGraphLaunch"), "calls", 100);
	assert_contains(analyze("bench", "trace.bin").out, " calls=3201 ");
	assert_number(report, "lines.0.calls", 3201);
	assert_number(report, "lines.0.device_ns", 3201 * GEMM_NS);
	assert_contains(json_string(report, "lines.0.file"), "cuda_blas_steps.c");
	assert_contains(analyze("export", "--format", "html", "trace.bin").out,
			formatted("\"device_ns\":%d", 3201 * GEMM_NS));
	assert_lacks(analyze("profile", "trace.bin").out, "threads");
	cr_assert_float_eq(
		json_number(only_named(json_at(analyze_json("shapes", "trace.bin"), "shapes"),
				       "cublasDgemm"),
			    "gflops"),
		2.0 * 2 * 3 * 4 / GEMM_NS, 1e-4);
}

Test(cuda_graphs, with_only_host_times_the_report_lists_the_replays)
{
	const char *words = "gemm=8 capture launch gemm=4 gemm=4 end_capture replay=100";

	for (const char *const *mode = LIST(TRACE, SUMMARY); *mode; mode++) {
		record(words, LIST(*mode));

		const char *report = analyze("report", "trace.bin").out;
		const char *replays = strstr(report, "Replayed by GPU graphs");

		assert_contains(report, "take no host time");
		cr_assert_not_null(replays, "%s", report);
		assert_contains(rest_of_line(replays, "  -  "), "cuda_blas_steps.c:");
		assert_contains(rest_of_line(replays, "cublasDgemm product"), " 200 calls");
		assert_contains(rest_of_line(replays, "cuLaunchKernel plain"), " 100 calls");
	}
	record(words, LIST(GPU_TIME));
	assert_lacks(analyze("report", "trace.bin").out, "Replayed by");
	assert_lacks(analyze("report", "trace.bin").out, "take no host time");
}

Test(cuda_graphs, a_graph_that_is_never_launched)
{
	for (const char *const *mode = LIST(TRACE, SUMMARY); *mode; mode++) {
		record("gemm=4 capture gemm=4 gemm=8 end_capture", LIST(*mode));
		assert_number(top_node("trace.bin", "cublasDgemm"), "calls", 1);
		assert_lacks(analyze("bench", "trace.bin").out, "-k 8");
		for (const char *const *view = LIST("report", "lines", "calls", "check"); *view;
		     view++)
			cr_assert_eq(analyze(*view, "trace.bin").status, 0);
	}
}

Test(cuda_graphs, streams_that_events_join_to_a_capture)
{
	assert_runs("switch switch capture gemm=4 switch launch switch switch=wait stream gemm=8 "
		    "launch switch=wait end_capture switch launch replay=3",
		    (struct runs){.small = 3, .large = 3, .launched = 5});
}

Test(cuda_graphs, the_threads_own_stream)
{
	assert_runs("capture_ptsz launch_ptsz launch finish_capture instantiate replay=3",
		    (struct runs){.launched = 4});
}

Test(cuda_graphs, several_graphs_and_one_instantiated_twice_and_destroyed)
{
	assert_runs("capture gemm=4 end_capture executable=1 instantiate destroy_graph "
		    "executable=2 capture gemm=8 launch end_capture replay=5 "
		    "executable=0 replay=2 executable=1 replay",
		    (struct runs){.small = 3, .large = 5, .launched = 5});
}

Test(cuda_graphs, reused_handles)
{
	assert_runs("capture gemm=4 end_capture replay=2 destroy_executable destroy_graph "
		    "capture gemm=8 end_capture replay=3",
		    (struct runs){.small = 2, .large = 3});
}

Test(cuda_graphs, clones_and_child_graphs)
{
	assert_runs("capture gemm=4 finish_capture graph=1 clone=0 capture_into gemm=8 "
		    "finish_capture graph=2 create_graph add_child=0 add_child=1 add_child=0 "
		    "graph=0 destroy_graph graph=2 instantiate replay=2",
		    (struct runs){.small = 6, .large = 2});
}

/* The records of the first replays arrive after the update. */
Test(cuda_graphs, updates)
{
	assert_runs("capture gemm=4 launch end_capture replay=2 destroy_graph "
		    "capture gemm=8 launch finish_capture update replay=3 destroy_graph "
		    "capture gemm=8 launch finish_capture update replay destroy_graph "
		    "capture gemm=4 finish_capture update replay",
		    (struct runs){.small = 2, .large = 5, .launched = 7});
}

Test(cuda_graphs, an_update_of_a_child_graph)
{
	assert_runs("capture gemm=4 finish_capture graph=1 capture gemm=8 finish_capture graph=2 "
		    "create_graph add_child=0 capture_into launch finish_capture instantiate "
		    "replay set_child=1 replay=2",
		    (struct runs){.small = 1, .large = 2, .launched = 3});
}

Test(cuda_graphs, a_moved_child_keeps_its_nodes)
{
	assert_runs("create_graph add_kernel graph=1 create_graph move_child=0 instantiate "
		    "replay " SCALE " set_executable_kernel replay=2",
		    (struct runs){.plain = 1, .scale = 2});
}

#define OPEN_CHILD \
	"capture launch finish_capture graph=1 capture gemm=4 finish_capture add_child=0 " \
	"open_child=2 "

Test(cuda_graphs, a_child_that_is_changed_through_its_own_handle)
{
	static const struct {
		const char *words;
		struct runs runs;
	} changes[] = {
		{"graph=2 " SCALE " add_kernel graph=1 instantiate", {3, .plain = 3, .scale = 3}},
		{SCALE " set_kernel instantiate", {3, .scale = 3}},
		{"instantiate " SCALE " set_executable_kernel", {3, .scale = 3}},
		{"destroy_node instantiate", {.small = 3}},
	};

	for (size_t i = 0; i < COUNT(changes); i++) {
		record(formatted(OPEN_CHILD "%s replay=3", changes[i].words), LIST(GPU_TIME));
		assert_runs_in("trace.bin", changes[i].runs, true, changes[i].words);
		assert_contains(caveat_in("trace.bin"), "could not follow it");
	}
	assert_runs(OPEN_CHILD "instantiate replay=3", (struct runs){.small = 3, .launched = 3});
}

Test(cuda_graphs, ending_a_capture_that_never_began_leaves_the_others)
{
	assert_runs("capture end_no_capture gemm=4 end_capture replay=3",
		    (struct runs){.small = 3});
}

Test(cuda_graphs, a_captured_call_with_no_kernel)
{
	record("capture gemm=4 host_function end_capture replay=3", LIST(GPU_TIME));
	assert_number(top_node("trace.bin", "cuLaunchHostFunc"), "calls", 3);
	cr_assert_str_empty(caveat_in("trace.bin"));
}

Test(cuda_graphs, a_collective_that_leaves_its_launch_to_the_end_of_its_group)
{
	const char *reduce =
		formatted("all_reduce=%s", require_cuda_file("cuda-shapes/standins/libnccl.so.2"));

	assert_runs(
		formatted("%s capture %s %s launch end_capture replay=3", reduce, reduce, reduce),
		(struct runs){.launched = 3});
	assert_number(top_node("trace.bin", "ncclAllReduce"), "calls", 7);
}

/* llama.cpp tries an update whenever its graph changes, and instantiates it if that fails. */
Test(cuda_graphs, a_refused_update_is_no_error)
{
	record("capture gemm=4 end_capture capture gemm=4 gemm=4 finish_capture update", NULL);
	cr_assert_eq(analyze("check", "trace.bin").status, 0);
}

/* Kept for each launch, the plans would take about 100 MiB. */
Test(cuda_graphs, launches_that_are_never_reported_take_bounded_memory)
{
	struct command command = on_standins(
		"steps",
		"start stream function=plain capture launch=2000 finish_capture churn=1 churn=400",
		LIST(GPU_TIME, "STANDIN_RECORD_LIMIT=0", "STANDIN_UNREPORTED_CLONES=1"));

	command.traced = true;

	char *rest = strstr(run_ok(command).out, "peak ");
	long first = strtol(rest + strlen("peak "), &rest, 10);

	cr_assert_lt(strtol(rest + strlen("\npeak "), NULL, 10) - first, 48 << 10);
}

Test(cuda_graphs, built_node_by_node)
{
	assert_runs("create_graph add_kernel add_kernel destroy_node kernel=plain add_any_node "
		    "add_kernel graph=1 clone=0 " SCALE " set_kernel instantiate replay=4",
		    (struct runs){.plain = 8, .scale = 4});
	assert_lacks(analyze("bench", "trace.bin").out, "graph_kernel");
}

Test(cuda_graphs, nodes_that_are_changed_or_disabled_between_launches)
{
	assert_runs("create_graph add_kernel instantiate replay " SCALE " set_executable_kernel "
		    "replay=2 enable=0 replay=5 enable=1 replay",
		    (struct runs){.plain = 1, .scale = 3});
}

/* Each of three graphs and three executable graphs has two products, so any can update any. The
 * arrays say how many of those are small. */
Test(cuda_graphs, random_lives_of_graphs)
{
	static const char *const contents[] = {"gemm=8 gemm=8", "gemm=8 gemm=4", "gemm=4 gemm=4"};

	for (unsigned seed = 1; seed <= 3; seed++) {
		const char *words = "";
		int graphs[3];
		int executables[3];
		struct runs runs = {0};
		unsigned state = seed;

		for (int i = 0; i < 3; i++) {
			words = formatted("%s graph=%d executable=%d capture %s end_capture", words,
					  i, i, contents[i]);
			graphs[i] = executables[i] = i;
		}
		for (int step = 0; step < 40; step++) {
			int graph = rand_r(&state) % 3;
			int executable = rand_r(&state) % 3;
			int other = (graph + 1) % 3;
			int choice = rand_r(&state) % 4;
			const char *action =
				choice == 2 ? "update" : "destroy_executable instantiate";

			if (choice == 0) {
				graphs[graph] = rand_r(&state) % 3;
				action = formatted("destroy_graph capture %s finish_capture",
						   contents[graphs[graph]]);
			} else if (choice == 1) {
				graphs[graph] = graphs[other];
				action = formatted("destroy_graph clone=%d", other);
			} else {
				executables[executable] = graphs[graph];
			}
			words = formatted("%s graph=%d executable=%d %s replay", words, graph,
					  executable, action);
			runs.small += executables[executable];
			runs.large += 2 - executables[executable];
		}
		assert_runs(words, runs);
	}
}

Test(cuda_graphs, launches_that_fail_or_are_made_while_paused)
{
	record("capture gemm=4 end_capture replay pause replay=5 resume replay destroy_executable "
	       "replay_badly",
	       LIST(GPU_TIME));
	assert_runs_in("trace.bin", (struct runs){.small = 2}, true, "");
}

Test(cuda_graphs, captured_while_paused)
{
	for (int is_timed = 0; is_timed <= 1; is_timed++) {
		record("pause capture launch end_capture resume replay=3",
		       LIST(is_timed ? GPU_TIME : NULL));
		assert_runs_in("trace.bin", (struct runs){.plain = 3}, is_timed, "");
		assert_contains(caveat_in("trace.bin"), "captured while recording was off");
	}
}

Test(cuda_graphs, made_unseen_or_conditional)
{
	for (int is_timed = 0; is_timed <= 1; is_timed++) {
		record("unseen_graph replay=3", LIST(is_timed ? GPU_TIME : NULL));
		assert_runs_in("trace.bin", (struct runs){.plain = 3 * is_timed}, is_timed, "");
		assert_contains(caveat_in("trace.bin"), "could not follow it");

		record("capture gemm=4 finish_capture add_loop=1 graph=1 capture_into launch "
		       "finish_capture graph=0 instantiate replay=2",
		       LIST(is_timed ? GPU_TIME : NULL));
		assert_runs_in("trace.bin", (struct runs){.small = 2, .plain = 6 * is_timed},
			       is_timed, "");
		assert_contains(caveat_in("trace.bin"), "conditional nodes");
	}
}

Test(cuda_graphs, kernels_that_fit_no_node_keep_their_time_and_count_once)
{
	record("capture gemm=4 end_capture replay=3",
	       LIST(GPU_TIME, "STANDIN_UNREPORTED_CLONES=1"));

	const cJSON *json = analyze_json("shapes", "trace.bin");

	cr_assert_eq(sum_of(json, "cublasDgemm", "k", "4", "calls"), 3);
	cr_assert_eq(sum_of(json, "cublasDgemm", "k", "4", "device_ns"), 0);
	cr_assert_eq(sum_of(json, "graph_kernel", "kernel", "gemm", "calls"), 0);
	cr_assert_eq(sum_of(json, "graph_kernel", "kernel", "gemm", "device_ns"), 3 * GEMM_NS);
	assert_contains(caveat_in("trace.bin"), "could not be matched");
}

Test(cuda_graphs, a_call_of_several_kernels_and_captured_copies)
{
	record("getrf", LIST(GPU_TIME));

	double getrf_ns = json_number(top_node("trace.bin", "cusolverDnDgetrf"), "device_ns");

	record("solver_options capture getrf fill end_capture replay=3", LIST(GPU_TIME));
	assert_number(top_node("trace.bin", "cusolverDnDgetrf"), "calls", 3);
	assert_number(top_node("trace.bin", "cusolverDnDgetrf"), "device_ns", 3 * getrf_ns);
	assert_number(top_node("trace.bin", "cuMemsetD8Async"), "calls", 3);
	assert_number(top_node("trace.bin", "cuMemsetD8Async"), "device_ns", 3 * 512);
}

Test(cuda_graphs, with_the_driver_filtered_out_or_one_level)
{
	for (const char *const *setting = LIST("DIAGTRACE_INCLUDE=cublas", "DIAGTRACE_LEVELS=1");
	     *setting; setting++) {
		record("capture gemm=4 gemm=4 end_capture replay=3", LIST(GPU_TIME, *setting));
		assert_number(top_node("trace.bin", "cublasDgemm"), "calls", 6);
		assert_number(top_node("trace.bin", "cublasDgemm"), "device_ns", 6 * GEMM_NS);
		cr_assert_str_empty(caveat_in("trace.bin"));
		assert_undamaged("trace.bin");
	}
}

Test(cuda_graphs, in_a_file_that_cannot_be_mapped)
{
	record("capture gemm=4 end_capture replay=3", EXTENDED(LIST(GPU_TIME), without_mappings()));
	assert_runs_in("trace.bin", (struct runs){.small = 3}, true, "");
	assert_undamaged("trace.bin");
}

Test(cuda_graphs, replays_count_in_the_region_of_their_launch)
{
	record("region=setup capture gemm=4 end_capture end_region region=step replay=2 end_region "
	       "replay",
	       LIST(GPU_TIME));

	const cJSON *step = top_node("trace.bin", "region:step");

	assert_number(step, "calls", 1);
	assert_number(step, "device_ns", 2 * GEMM_NS);
	assert_number(only_named(json_at(step, "children"), "cublasDgemm"), "calls", 2);
	assert_number(top_node("trace.bin", "cublasDgemm"), "calls", 1);
}

Test(cuda_graphs, captured_in_one_span_and_replayed_in_the_next)
{
	record("start_span=1.bin capture gemm=4 end_capture replay stop_span replay=7 "
	       "start_span=2.bin replay=2 stop_span",
	       LIST(GPU_TIME, "DIAGTRACE_START=idle"));
	assert_runs_in("1.bin", (struct runs){.small = 1}, true, "");
	assert_runs_in("2.bin", (struct runs){.small = 2}, true, "");
	cr_assert_str_empty(caveat_in("2.bin"));
	assert_undamaged("2.bin");
}

Test(cuda_graphs, a_span_inside_a_trace_has_its_own_replays)
{
	record("capture gemm=4 end_capture replay start_span=1.bin replay=2 stop_span replay=4",
	       LIST(GPU_TIME));
	assert_runs_in("1.bin", (struct runs){.small = 2}, true, "");
	assert_runs_in("trace.bin", (struct runs){.small = 7}, true, "");
	assert_undamaged("1.bin");
}

Test(cuda_graphs, a_kill_keeps_the_counts)
{
	cr_assert_eq(
		record("capture gemm=4 end_capture replay=3 sync replay=2 die", LIST(GPU_TIME)),
		-SIGKILL);
	assert_number(top_node("trace.bin", "cublasDgemm"), "calls", 5);
	assert_number(top_node("trace.bin", "cublasDgemm"), "device_ns", 3 * GEMM_NS);
	assert_contains(caveat_in("trace.bin"), "missing for 2 of 5 launches");
}

static double bytes_for_each_node(const char *const *settings)
{
	record("capture launch=1000 end_capture replay=10", settings);

	size_t few = file_size("trace.bin");

	record("capture launch=1000 end_capture replay=110", settings);
	assert_number(top_node("trace.bin", "cuLaunchKernel"), "calls", 110000);
	return (double)(file_size("trace.bin") - few) / 100000;
}

/* The stand-in's clock is years from the host's, so each start takes 4 bytes more than it would. */
Test(cuda_graphs, only_the_timeline_takes_room_for_each_replayed_node)
{
	cr_assert_lt(bytes_for_each_node(NULL), 0.5);
	cr_assert_lt(bytes_for_each_node(LIST(GPU_TIME, SUMMARY)), 0.5);
	cr_assert_lt(bytes_for_each_node(LIST(GPU_TIME)), 22);
}
