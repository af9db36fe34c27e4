/* Many threads, signals and cancellations at once, in both modes, and under sanitizers. */
#include <string.h>
#include <unistd.h>

#include "support/fast_calls.h"
#include "support/stress.h"

static const char *const modes[] = {TRACE, SUMMARY, NULL};

/* The program counts its calls twice: those that returned, and those that it began. */
static void assert_counted(const cJSON *counts, const cJSON *shapes, const char *name)
{
	double returned = json_number(counts, formatted("%s.0", name));
	double begun = json_number(counts, formatted("%s.1", name));
	double traced = calls_named(shapes, name);
	const cJSON *shape;

	cJSON_ArrayForEach(shape, shapes)
		if (!json_find(shape, "counted"))
			cr_assert_leq(json_number(shape, "args.n"), 1, "garbled: %s",
				      cJSON_Print(shape));
	cr_assert(returned <= traced && traced <= begun, "%s: %.0f calls, not %.0f to %.0f", name,
		  traced, returned, begun);
}

/* Gives what the program wrote to `counts`. */
static const cJSON *run_storm(const char *const *argv, const char *mode)
{
	struct outcome outcome = run_ok(
		COMMAND(.argv = argv, .env = LIST(mode, "DIAGTRACE_MAX_SIZE=16G"), .traced = true,
			.prepare = fix_addresses, .timeout_s = rounds(60, 900)));
	const cJSON *counts = parse_json(read_file("counts", NULL));
	struct outcome shapes = analyze("shapes", "--format", "json");

	cr_assert(!*outcome.err && !*shapes.err, "%s: %s%s", mode, outcome.err, shapes.err);
	assert_counted(counts, json_at(parse_json(shapes.out), "shapes"), "ddot");
	assert_counted(counts, json_at(parse_json(shapes.out), "shapes"), "dasum");
	return counts;
}

static int page_kib(void)
{
	return getpagesize() / 1024;
}

static void run_in_both_modes(const char *words)
{
	for (const char *const *mode = modes; *mode; mode++)
		run_storm(steps("storms", words), *mode);
}

Test(storms, threads_that_come_and_go_leave_nothing_behind)
{
	int threads = rounds(1000, 20000);

	for (const char *const *mode = modes; *mode; mode++) {
		const cJSON *counts =
			run_storm(steps("storms", formatted("come-and-go=%d", threads)), *mode);

		cr_assert_eq(json_number(counts, "ddot.0"), 100 * threads);
		cr_assert_lt(json_number(counts, "at_exit.mappings"), 400);
		cr_assert_lt(json_number(counts, "at_exit.kib"), 4000 * page_kib());
		cr_assert_lt(file_size("trace.bin"), 2 * (size_t)threads * getpagesize());
	}
}

/* Untraced, each thread takes two mappings and two or three pages. */
Test(storms, threads_that_are_all_alive_take_a_few_pages_each)
{
	int threads = rounds(1000, 4000);

	for (const char *const *mode = modes; *mode; mode++) {
		const cJSON *counts =
			run_storm(steps("storms", formatted("crowd=%d", threads)), *mode);

		cr_assert_eq(json_number(counts, "ddot.0"), 200 * threads);
		cr_assert_lt(json_number(counts, "in_crowd.mappings"), 7 * threads);
		cr_assert_lt(json_number(counts, "in_crowd.kib"), 16 * threads * page_kib());
		cr_assert_lt(file_size("trace.bin"), 4 * (size_t)threads * getpagesize());
	}
}

static void run_signal_storms(const char *options)
{
	static const char *const stacks[] = {"", "stack=lower", "stack=higher"};

	for (size_t i = 0; i < COUNT(stacks); i++)
		run_in_both_modes(
			formatted("%s %s signals=%d", options, stacks[i], rounds(1000, 50000)));
}

Test(storms, signal_handlers_that_call_and_return)
{
	run_signal_storms("");
	assert_takes_fast_path(COMMAND(.argv = steps("storms", "signals=1000")), 100);
}

Test(storms, signal_handlers_that_call_and_jump)
{
	run_signal_storms("jump");
}

Test(storms, asynchronous_cancellation)
{
	run_in_both_modes(formatted("cancel=%d", rounds(600, 10000)));
}

static const char *every_storm(void)
{
	return formatted("come-and-go=%d fork crowd=20 'reload=%s' signals=%d", rounds(20, 1000),
			 program_path("."), rounds(200, 4000));
}

/* Any report would be on standard error, and would change the exit status. */
static void run_sanitized(const char *program)
{
	leave_out_of_quick_tier();
	if (!file_exists(program_path(program)))
		skip_test("%s needs clang and libclang-rt-dev", program);
	for (const char *const *mode = modes; *mode; mode++)
		run_storm(steps(program, every_storm()), *mode);
}

Test(storms, under_gccs_address_sanitizer)
{
	run_sanitized("storms-gcc-asan");
}

Test(storms, under_gccs_thread_sanitizer)
{
	run_sanitized("storms-gcc-tsan");
}

Test(storms, thread_sanitizer_still_finds_a_real_race)
{
	struct outcome outcome = run(COMMAND(.argv = steps("storms-gcc-tsan", "race"),
					     .traced = true, .prepare = fix_addresses));

	cr_assert_eq(count_occurrences(outcome.err, "WARNING: ThreadSanitizer"), 1, "%s",
		     outcome.err);
	assert_contains(outcome.err, "raced_for");
}

Test(storms, under_clangs_address_sanitizer)
{
	run_sanitized("storms-clang-asan");
}

Test(storms, under_clangs_thread_sanitizer)
{
	run_sanitized("storms-clang-tsan");
}

Test(storms, under_valgrind)
{
	const char *valgrind = require_valgrind();

	for (const char *const *mode = modes; *mode; mode++)
		run_storm(LIST(valgrind, "--quiet", "--error-exitcode=9", program_path("storms"),
			       formatted("come-and-go=%d", rounds(8, 200)), "crowd=4",
			       formatted("reload=%s", program_path(".")), "jump", "signals=40"),
			  *mode);
}

/* Other suites check each of these call by call. */
Test(storms, a_summary_of_each_single_fault_agrees_with_its_trace)
{
	static const char *const faults[][2] = {
		{"escapes",
		 "longjmp longjmp-within survive-crash pthread_exit cancel pending-cancel"},
		{"throw", ""},
		{"thread-state",
		 "errno=9000 floating-point=9000 small-stack signal-on-higher-stack"},
		{"process", "dot=1 close-all create=mine dots=70000 threads=2"},
		{"process",
		 "vfork=2 fork-inside dot=2 parent raw-fork dots=9000 parent dot=3 exec dot=4"},
		{"load-races",
		 "start=" BESIDE "libblas-one.so start=" BESIDE "libblas-two.so join"},
		{"load-races",
		 "fork-during-constructor=" BESIDE "libblas-pausing.so fork-during-walk"},
		{"load-races", "fork-during-reloads=" BESIDE "libblas-one.so"},
	};

	for (size_t i = 0; i < COUNT(faults); i++) {
		const char *rows[2];

		for (const char *const *mode = modes; *mode; mode++) {
			const char *folder = formatted("%zu-%td/", i, mode - modes);

			cr_assert_eq(
				run_both(COMMAND(.argv = steps(faults[i][0], faults[i][1]),
						 .env = LIST(*mode, formatted("DIAGTRACE_OUTPUT=%s",
									      folder))))
					.status,
				0);
			rows[mode - modes] = untimed_rows("profile", folder);
		}
		cr_assert_str_not_empty(rows[0]);
		cr_assert_str_eq(rows[0], rows[1]);
	}
}
