/* Reading on several cores must give exactly what reading on one does. */
#include "support/analyzer.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#define SEVERAL_PARTS ((size_t)4 << 20)

static cpu_set_t usable;

static void require_two_cores(void)
{
	cr_assert_eq(sched_getaffinity(0, sizeof usable, &usable), 0);
	if (CPU_COUNT(&usable) < 2)
		skip_as_expected(OTHER_PROCESSOR, "only one core may be used");
}

TestSuite(several_cores, .init = require_two_cores);

static void use_one_core(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof one, &one);
}

static void use_few_descriptors(void)
{
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
}

static struct outcome assert_same(const char *words)
{
	const char *script = formatted("exec \"$0\" %s", words);
	const char *const *argv = LIST("sh", "-c", script, build_path("diag-analyze"));
	struct outcome one = run(COMMAND(.argv = argv, .prepare = use_one_core));
	struct outcome all = run(COMMAND(.argv = argv, .prepare = use_few_descriptors));

	cr_assert(one.status <= 1 && *one.out, "%s: %s", words, one.err);
	cr_assert_eq(all.status, one.status, "%s", words);
	cr_assert_str_eq(all.err, one.err, "%s", words);
	cr_assert_str_eq(all.out, one.out, "%s", words);
	return all;
}

static struct outcome assert_views_are_same(const char *inputs)
{
	assert_same(formatted("shapes --format csv %s", inputs));
	assert_same(formatted("report --format json %s", inputs));
	assert_same(formatted("report --redact %s", inputs));
	return assert_same(formatted("profile --format json %s", inputs));
}

static void trace_solves(const char *words, const char *const *settings)
{
	struct outcome outcome = run(COMMAND(.argv = steps("small_solves", words), .traced = true,
					     .env = EXTENDED(settings, "DIAGTRACE_DETAIL=all")));

	cr_assert(outcome.status == 0 || outcome.status == -SIGKILL, "%s", outcome.err);
}

Test(several_cores, one_thread_is_cut_inside_its_calls)
{
	trace_solves("1 15000", LIST("DIAGTRACE_MODE"));
	cr_assert_gt(file_size("trace.bin"), SEVERAL_PARTS);
	assert_views_are_same("trace.bin");
	assert_same("profile --flat --select dgetrf2,dtrsm trace.bin");
	assert_same("profile --levels 2 trace.bin");
	assert_same("shapes trace.bin");
	assert_same("report trace.bin");
	cr_assert_eq(profiled_calls("trace.bin", "dgesv"), 15000);
}

Test(several_cores, threads_of_a_killed_process)
{
	trace_solves("3 6000 kill", LIST("DIAGTRACE_BACKTRACE=2"));
	assert_views_are_same("trace.bin");
	assert_same("profile --by thread trace.bin");
	assert_same("profile --by site trace.bin");
}

Test(several_cores, counted_calls)
{
	run_ok(COMMAND(.argv = steps("small_solves", "2 100000"), .traced = true,
		       .env = LIST("DIAGTRACE_MAX_SIZE=6M")));
	assert_views_are_same("trace.bin");
}

Test(several_cores, ranks_with_summaries_and_a_log)
{
	for (int rank = 0; rank < 24; rank++)
		trace_solves(rank == 5 ? "1 8000" : "1 300",
			     LIST(formatted("DIAGTRACE_OUTPUT=%d.bin", rank),
				  formatted("OMPI_COMM_WORLD_RANK=%d", rank),
				  "OMPI_COMM_WORLD_SIZE=24",
				  rank % 7 == 3 ? "DIAGTRACE_MODE=summary" : "DIAGTRACE_MODE"));
	assert_views_are_same("*.bin");
	assert_same("profile --by process *.bin");
	assert_same(formatted("profile *.bin %s", sample_log("mkl")));
}

Test(several_cores, damage_is_reported_alike)
{
	trace_solves("1 10000", LIST("DIAGTRACE_OUTPUT=a.bin"));
	trace_solves("1 10000", LIST("DIAGTRACE_OUTPUT=b.bin"));
	write_file("a.bin", read_file("a.bin", NULL), file_size("a.bin") / 4 * 3);
	assert_contains(assert_views_are_same("a.bin b.bin").err, "a.bin: cut short");
	spoil_file("b.bin", 1500000, 16, 0xff);
	assert_contains(assert_views_are_same("a.bin b.bin").err, "b.bin: damaged");
}

/* Each call launches work that takes 3 ns on the device, but only the first hundred are timed. */
static void save_launches(const char *name, uint32_t pid)
{
	const uint64_t count = 1000;
	struct builder *trace = new_trace(pid);

	start_thread(trace, pid);
	for (uint64_t i = 1; i <= count; i++) {
		enter(trace, 10 * i, DGEMM, INTEGERS(4, 4, 4));
		put_numbers(trace, TRACE_LAUNCH, NUMBERS(i));
		leave(trace, 10 * i + 5);
	}
	start_chunk(trace, TRACE_CHUNK_DEVICE_WORK, 0);
	for (uint64_t i = 1; i <= 100; i++)
		put_numbers(trace, TRACE_DEVICE_KERNEL, NUMBERS(i, 3, 0, 0, 0));
	save_trace(trace, name, 20 * count);
}

Test(several_cores, device_time)
{
	trace_solves("1 15000", LIST("DIAGTRACE_OUTPUT=host.bin"));
	save_launches("first.bin", 1);
	save_launches("last.bin", 2000000000);
	assert_contains(assert_views_are_same("*.bin").out, "\"device_ns\":600");
}

/* The program's first singular matrix is its thousandth, and far from the end of the trace. */
Test(several_cores, a_failure_is_numbered_from_the_start_of_a_long_trace)
{
	trace_solves("1 8000", LIST("DIAGTRACE_MODE"));
	assert_contains(assert_same("check --format json trace.bin").out,
			"\"name\":\"dgesv\",\"call\":1000,");
}
