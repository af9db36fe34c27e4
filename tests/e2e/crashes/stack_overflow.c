/* A stack overflow in a call is named, and looking for one changes nothing in the program. */
#include "crashes/only_error.h"
#include "support/installed.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static void limit_stack(rlim_t kibibytes)
{
	struct rlimit limit;

	getrlimit(RLIMIT_STACK, &limit);
	limit.rlim_cur = kibibytes << 10;
	setrlimit(RLIMIT_STACK, &limit);
}

static void usual_stack(void)
{
	limit_stack(8192);
}

static void small_stack(void)
{
	limit_stack(1024);
}

static struct outcome both_ways(const char *words, const char *const *env)
{
	return run_both(
		COMMAND(.argv = steps("small-stacks", words), .env = env, .prepare = usual_stack));
}

static const cJSON *assert_overflow(struct outcome outcome, const char *message, const char *fix)
{
	cr_assert_eq(outcome.status, -SIGSEGV, "%s", outcome.out);
	const cJSON *finding = only_error("stack-overflow");

	assert_contains(json_string(finding, "message"), message);
	assert_contains(json_string(finding, "fix"), fix);
	assert_contains(json_string(finding, "source.file"), "small_stacks.c");
	assert_unknown(finding, "command");
	return finding;
}

Test(stack_overflow, on_a_small_thread_beside_others_in_calls)
{
	assert_overflow(both_ways("waiters=3 dot=1 thread=256 dot=1 dot=300", NULL),
			"in ddot: its thread has a stack of 256 KiB", "pthread_attr_setstacksize");
	assert_lacks(analyze("check").out, "dasum");
}

Test(stack_overflow, on_an_openmp_thread_and_the_fix_works)
{
	const cJSON *finding =
		assert_overflow(both_ways("openmp dot=600", LIST("OMP_STACKSIZE=512K")),
				"an OpenMP thread has a stack of 512 KiB", "Set OMP_STACKSIZE=");
	const char *setting =
		formatted("OMP_STACKSIZE=%s", json_string(finding, "env.OMP_STACKSIZE"));

	cr_assert_str_eq(both_ways("openmp dot=600", LIST(setting)).out, "dot 7\n");
}

Test(stack_overflow, on_the_main_thread)
{
	assert_overflow(run_both(COMMAND(.argv = steps("small-stacks", "dot=1100"),
					 .prepare = small_stack)),
			"the main thread has a stack of 1024 KiB", "ulimit -s");
}

Test(stack_overflow, when_the_program_has_used_most_of_the_stack)
{
	const cJSON *finding =
		assert_overflow(both_ways("use-stack=7900 dot=400", NULL),
				"8192 KiB, and the program had left only 2", "Run `ulimit -s");
	const char *fix = json_string(finding, "fix") + strlen("Run `");
	const char *script = formatted("%.*s && exec \"$0\" use-stack=7900 dot=400",
				       (int)strcspn(fix, "`"), fix);

	cr_assert_str_eq(
		run_ok(COMMAND(.argv = LIST("sh", "-c", script, program_path("small-stacks")),
			       .prepare = usual_stack))
			.out,
		"dot 7\n");
}

Test(stack_overflow, in_the_threaded_lu_of_openblas_under_run)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
		skip_as_expected(OTHER_PROCESSOR, "OpenBLAS needs two cores to use threads");
	struct outcome outcome =
		run(COMMAND(.argv = LIST(build_path("diag-analyze"), "run", "--",
					 program_path("small-stacks"), "thread=128",
					 formatted("getrf=%s", OPENBLAS_FILE)),
			    .env = LIST("OPENBLAS_NUM_THREADS=2")));
	const char *report = unwrapped(formatted("%s%s", outcome.out, outcome.err));

	assert_contains(report, "stack overflow in dgetrf: its thread has a stack of 128 KiB");
	assert_contains(report, "OpenBLAS 0.3.");
	assert_contains(report, " on 2 threads");
}

Test(stack_overflow, is_not_claimed_for_a_bad_pointer_on_a_small_stack)
{
	cr_assert_eq(both_ways("thread=64 bad-dot", NULL).status, -SIGSEGV);
	assert_contains(json_string(only_error("unfinished-call"), "fix"),
			"only 64 KiB, which may be");
}

Test(stack_overflow, a_handler_without_a_stack_of_its_own_still_cannot_run)
{
	assert_overflow(both_ways("thread=256 dot=1 handler dot=300", NULL), "256 KiB", "pthread");
}

Test(stack_overflow, a_handler_with_a_stack_of_its_own_still_runs)
{
	struct outcome outcome = both_ways("handler thread=256 dot=1 own-stack dot=300", NULL);

	cr_assert_eq(outcome.status, 3);
	only_error("stack-overflow");
}

Test(stack_overflow, the_program_sees_only_its_own_action_and_stack)
{
	const char *out =
		both_ways("thread=256 dot=1 look reset handler look own-stack look", NULL).out;

	assert_contains(out, "default 1 own 0 flags 0, stack flags 2 size 0\nwas default 1\n");
	cr_assert_eq(count_occurrences(out, "default 0 own 1"), 2, "%s", out);
}

Test(stack_overflow, other_faults_and_sent_signals_reach_the_program_once)
{
	cr_assert_str_eq(both_ways("handler thread=256 bad-dot dot=1", NULL).out,
			 "signal 11 code 2 at the page 1, stack flags 2\ndot 0\ndot 7\n");
	cr_assert_str_eq(both_ways("thread=256 dot=1 handler send", NULL).out,
			 "dot 7\nsignal 11 code -6 at the page 0, stack flags 2\n");
	cr_assert_eq(both_ways("thread=256 dot=1 send", NULL).status, -SIGSEGV);
}

Test(stack_overflow, a_program_with_ample_stacks_gets_no_handler)
{
	cr_assert_str_eq(both_ways("dot=1 thread=4096 dot=1 openmp dot=1 caught", NULL).out,
			 "dot 7\ndot 7\ndot 7\ncaught 0\n");
}
