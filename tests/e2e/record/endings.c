/* How a process ended, as the report tells it. */
#include "support/installed.h"
#include "support/subjects.h"

static const char *started_line(const char *input)
{
	return rest_of_line(analyze("report", "--all", input).out, "Started");
}

static void record(const char *program, const char *words)
{
	run_both(COMMAND(.argv = steps(program, words)));
}

Test(endings, a_status_and_a_signal_are_told_apart)
{
	record("hazards", "dots=1 _exit=0");
	assert_lacks(started_line("trace.bin"), "ended by");
	assert_lacks(started_line("trace.bin"), "status");
	record("hazards", "dots=1 _exit=3");
	assert_contains(started_line("trace.bin"), "exit status 3");
	record("process", "die-inside=exit");
	assert_contains(started_line("trace.bin"), "exit status 6");
	record("hazards", "dots=1 kill");
	cr_assert_str_eq(rest_of_line(started_line("trace.bin"), "ended by "), "a signal");
}

Test(endings, exiting_at_once_from_a_child_of_vfork_does_not_end_the_parent)
{
	record("process", "dot=1 vfork=2 die-inside=kill");
	assert_contains(analyze("check").out, "the process died in dgemv");
}

Test(endings, a_call_on_another_thread_at_a_quick_exit_is_no_death)
{
	record("process", "stuck-thread exit-at-once");

	struct outcome outcome = analyze("check");

	cr_assert_eq(outcome.status, 0);
	assert_contains(outcome.out, "note: a thread was still in dgemv");
}

Test(endings, a_pool_that_was_joined_ended_normally)
{
	write_text("pool.py",
		   "import multiprocessing, numpy\n"
		   "def work(i): return (numpy.ones((9, 9)) @ numpy.ones((9, 9))).sum()\n"
		   "pool = multiprocessing.get_context('fork').Pool(2)\n"
		   "pool.map(work, range(2), 1); pool.close(); pool.join()\n");
	run_ok(COMMAND(.argv = LIST(debian_python(), "pool.py"), .traced = true));
	assert_contains(started_line("."), " processes");
	assert_lacks(started_line("."), "ended by");
}

/* Its first thread has ended, so the kernel no longer knows the process's memory by its pid. */
Test(endings, backtraces_go_on_after_the_first_thread_has_ended)
{
	require_unwinder();
	run_ok(COMMAND(.argv = steps("process", "outlive-main"), .traced = true,
		       .env = LIST("DIAGTRACE_BACKTRACE=3")));
	cr_assert_eq(cJSON_GetArraySize(json_at(read_calls("trace.bin"), "0.stack")), 3);
}
