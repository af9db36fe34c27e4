/* Separate traces in one process, from diagtrace_start to diagtrace_stop. The program prints the
 * status of each such call. */
#include <libgen.h>
#include <string.h>

#include "../cuda/cuda_support.h"
#include "support/analyzer.h"

#define IDLE "DIAGTRACE_START=idle"

static void expect_with(const char *const *env, const char *words, const char *output)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = steps("spans", words), .env = env, .traced = true));

	cr_assert_str_eq(outcome.err, "");
	cr_assert_str_eq(outcome.out, output);
}

static void expect(const char *words, const char *output)
{
	expect_with(LIST(IDLE), words, output);
}

static void assert_healthy(const char *input)
{
	const char *report = output_of("report", input);

	assert_lacks(report, "still");
	assert_lacks(report, "ended by");
	assert_lacks(report, "died");
	assert_lacks(report, "Incomplete");
	assert_lacks(report, "paused");
	assert_lacks(output_of("check", "--format", "json", input), "unfinished-call");
}

static void assert_dots(const char *input, long count)
{
	cr_assert_eq(profiled_calls(input, "ddot"), count, "%s has %ld", input,
		     profiled_calls(input, "ddot"));
	assert_healthy(input);
}

static double time_of(const char *input, const char *key)
{
	return json_number(
		json_at(parse_json(output_of("report", "--format", "json", input)), "time"), key);
}

Test(spans, each_has_its_own_calls_alone)
{
	expect("dots=1 start=a.bin dots=2 stop dots=4 start=b%p.bin dots=8 stop dots=16",
	       "0 0 0 0 ");
	cr_assert_str_eq(list_folder("."), "a.bin b%p.bin");
	assert_dots("a.bin", 2);
	assert_dots("b%p.bin", 8);
	assert_contains(output_of("report", "b%p.bin"), "libblas.so.3");
}

Test(spans, a_marked_path_loads_the_preload_idle)
{
	const char *preload = formatted("LD_PRELOAD=%s/./././libdiagtrace.so",
					dirname(formatted("%s", platform_tracer())));

	run_ok(COMMAND(.argv = steps(
			       "spans",
			       "dots=1 'shell=! env | grep DIAGTRACE_' start=a.bin dots=2 stop"),
		       .env = LIST(preload)));
	cr_assert_str_eq(list_folder("."), "a.bin");
	assert_dots("a.bin", 2);
}

Test(spans, statuses)
{
	cr_assert_str_eq(run_ok(COMMAND(.argv = steps("spans", "start=a.bin stop"))).out, "1 1 ");
	expect("stop start= start=a.bin start=b.bin stop stop", "3 2 0 3 0 3 ");
	assert_dots("a.bin", 0);
}

Test(spans, a_failed_start_leaves_the_process_ready)
{
	write_text("file", "");
	struct outcome outcome = run_ok(
		COMMAND(.argv = steps("spans",
				      "start=file/a.bin dots=1 stop start=b.bin dots=2 stop"),
			.env = LIST(IDLE), .traced = true));

	cr_assert_str_eq(outcome.out, "4 3 0 0 ");
	assert_one_warning(outcome, "Not a directory");
	assert_dots("b.bin", 2);
}

Test(spans, a_spoiled_file_costs_only_its_own_span)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = steps("spans", "start=a.bin dots=1 'shell=: >a.bin' dots=9 "
						      "stop start=b.bin dots=2 stop"),
			       .env = LIST(IDLE), .traced = true));

	assert_one_warning(outcome, "truncated");
	cr_assert_eq(file_size("a.bin"), 0);
	assert_dots("b.bin", 2);
}

Test(spans, the_file_is_unlocked_at_once)
{
	const char *words =
		"start=a.bin dots=2 'shell=! flock -n a.bin true' stop 'shell=flock -n a.bin true'";

	require_command("flock", "util-linux");
	expect(words, "0 0 ");
	expect_with(LIST(IDLE, without_mappings()), words, "0 0 ");
	assert_dots("a.bin", 2);
}

static void assert_times_of_span(const char *const *env)
{
	expect_with(env, "spin=150 start=a.bin dots=1 spin=20 stop spin=150", "0 0 ");
	cr_assert(time_of("a.bin", "cpu_ns") > 20e6 && time_of("a.bin", "cpu_ns") < 100e6);
	cr_assert_gt(time_of("a.bin", "wall_ns"), 20e6);
}

Test(spans, times_are_of_the_span)
{
	assert_times_of_span(LIST(IDLE));
	assert_times_of_span(NULL);
}

static void assert_thread_counts(const char *const *env)
{
	expect_with(env,
		    "openblas=3 openblas=3 start=a.bin openblas=1 stop start=b.bin openblas=2 stop",
		    "0 0 0 0 ");
	assert_contains(output_of("report", "a.bin"), "on 1 thread");
	assert_contains(output_of("report", "b.bin"), "on 2 threads");
}

Test(spans, thread_counts_are_of_the_span)
{
	require_system_file("libopenblas.so.0", "libopenblas-dev");
	assert_thread_counts(LIST(IDLE));
	assert_thread_counts(NULL);
}

Test(spans, calls_may_be_open_at_either_end)
{
	expect("start=a.bin hold stop start=b.bin dots=1 release stop", "0 0 0 0 ");
	cr_assert_eq(profiled_calls("a.bin", "dgeqr2"), 1);
	assert_dots("a.bin", 0);
	cr_assert_eq(profiled_calls("b.bin", "dgeqr2"), 0);
	assert_dots("b.bin", 2);
}

Test(spans, regions_may_cross_either_end)
{
	expect("begin=x start=a.bin begin=y dots=1 stop start=b.bin dots=1 end end end stop",
	       "0 0 0 0 0 0 0 3 0 ");
	assert_dots("a.bin", 1);
	assert_dots("b.bin", 1);
}

Test(spans, plans_are_followed_between_spans)
{
	require_system_file("libfftw3.so.3", "libfftw3-dev");
	expect("plan=16 execute start=a.bin execute stop plan=32 execute start=b.bin execute stop",
	       "0 0 0 0 ");
	assert_calls(read_calls("a.bin"), "fftw_execute n=[16]");
	assert_calls(read_calls("b.bin"), "fftw_execute n=[32]");
}

Test(spans, variables_are_read_at_each_start)
{
	expect("nan start=a.bin nan pause stop set=DIAGTRACE_CHECK=nan set=DIAGTRACE_LEVELS=1 "
	       "start=b.bin nan factors=1 stop set=DIAGTRACE_CHECK= set=DIAGTRACE_LEVELS= "
	       "start=c.bin nan factors=1 stop",
	       "0 0 0 0 0 0 ");
	assert_lacks(analyze("check", "a.bin").out, "nan-input");
	assert_contains(analyze("check", "b.bin").out, "nan-input");
	assert_lacks(analyze("check", "c.bin").out, "nan-input");
	cr_assert_eq(profiled_calls("b.bin", "dlarfg"), 0);
	cr_assert_eq(profiled_calls("c.bin", "dlarfg"), 12);
	assert_healthy("c.bin");
}

Test(spans, a_span_with_a_time_limit_ends_by_itself)
{
	expect("start-for-a-second=a.bin dots=1 sleep=1010 dots=50 stop start=b.bin dots=2 stop",
	       "0 3 0 0 ");
	cr_assert_leq(profiled_calls("a.bin", "ddot"), 2);
	assert_healthy("a.bin");
	assert_dots("b.bin", 2);
}

static void assert_worker_follows(const char *way, const char *ending)
{
	expect(formatted("start=a/t.bin worker=%s worker-dots=1 stop worker-dots=2 "
			 "'shell=cp -r a a-at-stop' start=b/t.bin worker-dots=4 dots=8 stop "
			 "sleep=1 worker-dots=16 start=c/t.bin worker-dots=32 stop %s",
			 way, ending),
	       "0 0 0 0 0 0 ");
	assert_dots("a-at-stop", 1);
	assert_dots("a", 1);
	assert_dots("b", 12);
	assert_dots("c", 32);
	cr_assert_str_eq(list_folder("."), "a a-at-stop b c");
}

Test(spans, a_forked_worker_records_only_while_its_leader_does)
{
	assert_worker_follows("fork", "kill-worker");
}

Test(spans, a_spawned_worker_records_only_while_its_leader_does)
{
	assert_worker_follows("spawn", "'shell=mv c d' end-worker 'shell=mv d c'");
}

Test(spans, a_worker_forked_between_spans_joins_the_next)
{
	expect("dots=1 start=a/t.bin stop worker=fork worker-dots=1 start=b/t.bin worker-dots=2 "
	       "stop end-worker",
	       "0 0 0 0 ");
	assert_dots("a", 0);
	assert_dots("b", 2);
}

Test(spans, a_worker_that_dies_within_the_span_is_reported)
{
	expect("start=a/t.bin worker=fork worker-dots=1 kill-worker stop", "0 0 ");
	assert_contains(output_of("report", "a"), "ended by a signal");
}

Test(spans, an_outer_trace_keeps_every_call)
{
	expect_with(NULL,
		    "dots=1 factors=100 hold start=a.bin dots=2 factors=200 stop release dots=4 "
		    "factors=400 start=b.bin dots=8 stop stop",
		    "0 0 0 0 3 ");
	assert_dots("a.bin", 2);
	cr_assert_eq(profiled_calls("a.bin", "dlarfg"), 200 * 12);
	assert_dots("b.bin", 8);
	cr_assert_eq(profiled_calls("b.bin", "dlarfg"), 0);
	cr_assert_eq(profiled_calls("trace.bin", "ddot"), 16);
	cr_assert_eq(profiled_calls("trace.bin", "dlarfg"), 700 * 12);
	assert_undamaged("trace.bin");
}

Test(spans, an_outer_summary_refuses_a_span)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = steps("spans", "dots=1 start=a.bin dots=2 stop"),
			       .env = LIST("DIAGTRACE_MODE=summary"), .traced = true));

	cr_assert_str_eq(outcome.out, "4 3 ");
	assert_one_warning(outcome, "is a summary");
	assert_dots("trace.bin", 3);
}

#define CYCLES 20

static void assert_cycles_beside_threads(const char *const *env)
{
	expect_with(env, formatted("keep-busy churn cycles=%d", CYCLES), "");
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		const cJSON *profile = json_at(parse_json(output_of("profile", "--format", "json",
								    formatted("spans/%d", cycle))),
					       "profile");

		cr_assert_geq(calls_named(profile, "ddot"), cycle + 1);
		cr_assert_geq(calls_named(profile, "dgeqr2"), 20);
	}
}

Test(spans, start_and_stop_beside_busy_threads)
{
	assert_cycles_beside_threads(LIST(IDLE));
}

Test(spans, summaries_start_and_stop_beside_busy_threads)
{
	assert_cycles_beside_threads(LIST(IDLE, "DIAGTRACE_MODE=summary"));
}

Test(spans, excerpts_start_and_stop_beside_busy_threads)
{
	assert_cycles_beside_threads(NULL);
	assert_undamaged("trace.bin");
}

Test(spans, start_and_stop_beside_forks_and_a_busy_worker)
{
	expect(formatted("start=first.bin stop busy-worker churn-forks cycles=%d", CYCLES), "0 0 ");
	for (int cycle = 0; cycle < CYCLES; cycle++)
		cr_assert_geq(profiled_calls(formatted("spans/%d/t.bin", cycle), "ddot"),
			      cycle + 1);
}

Test(spans, cycles_leak_nothing)
{
	const char *settings[] = {"DIAGTRACE_MODE=trace", "DIAGTRACE_MODE=summary",
				  without_mappings()};

	for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
		expect_with(LIST(IDLE, settings[i]), "growth=40", "0 bytes, 0 descriptors");
		cr_assert_eq(profiled_calls("spans/44", "ddot"), 45);
		cr_assert_eq(profiled_calls("spans/44", "dlarfg"), 20 * 12);
	}
}

/* The trampoline saves the registers on the stack, so a call that uses no more has gone round it.
 */
Test(spans, between_them_a_gpu_call_without_rules_goes_straight_on)
{
	const char *const *argv = LIST(program_path("stack-use"),
				       require_cuda_file("cuda/libcuda.so.1"), "cuEventRecord");
	const char *untraced = run_ok(COMMAND(.argv = argv)).out;

	cr_assert_str_neq(run_ok(COMMAND(.argv = argv, .traced = true)).out, untraced);
	cr_assert_str_eq(run_ok(COMMAND(.argv = argv, .env = LIST(IDLE), .traced = true)).out,
			 untraced);
}
