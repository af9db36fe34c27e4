/* Threads, fork, exec and sudden death all leave exact counts. */
#include <signal.h>

#include "support/subjects.h"

#define UNFINISHED " .ended=unfinished .duration_ns=null" BLAS

Test(processes, long_run_keeps_every_call_in_order)
{
	cr_assert_eq(assert_dots_in_order(trace_steps("process", "dots=70000", "280000\n")), 70000);
	assert_undamaged("trace.bin");
}

Test(processes, concurrent_threads)
{
	cJSON *calls = trace_steps("process", "threads=4 dot=5", "5\n");
	double pid = json_number(calls, "0.pid");

	cr_assert_eq(cJSON_GetArraySize(calls), 80001);
	for (int tag = 1; tag <= 4; tag++) {
		double tid = json_number(select_calls(calls, formatted("ddot n=%d", tag)), "0.tid");

		assert_calls(select_calls(calls, formatted("* .tid=%.0f", tid)),
			     formatted("ddot n=%d .result=%d x20000" BLAS, tag, tag));
	}
	assert_calls(select_calls(calls, formatted("* .tid=%.0f", pid)), "ddot n=5" BLAS);

	const cJSON *call;

	cJSON_ArrayForEach(call, calls)
		if (call->next &&
		    json_number(call->next, "start_ns") < json_number(call, "start_ns"))
			cr_assert_fail("out of order: %s", cJSON_PrintUnformatted(call->next));
}

Test(processes, many_brief_threads_make_a_small_file)
{
	assert_calls(trace_steps("process", "brief-threads=1000", ""), "ddot x1000" BLAS);
	cr_assert_lt(file_size("trace.bin"), 1000 * (2 * platform_page_size()));
}

Test(processes, call_from_a_threads_destructor)
{
	assert_calls(trace_steps("process", "thread-destructor", ""), "ddot n=1" BLAS,
		     "ddot n=2" BLAS);
}

Test(processes, call_from_an_exit_handler)
{
	assert_calls(trace_steps("process", "atexit dot=1", "1\n9\n"), "ddot n=1" BLAS,
		     "ddot n=9" BLAS);
}

Test(processes, exit_while_another_thread_is_in_a_call)
{
	assert_calls(trace_steps("process", "stuck-thread dot=1", "1\n"), "dgemv" UNFINISHED,
		     "ddot" BLAS);
}

Test(processes, exit_while_another_thread_keeps_calling)
{
	expect_output(COMMAND(.argv = steps("process", "busy-thread atexit dots=7000")),
		      "28000\n9\n");
	cr_assert_geq(profiled_calls("trace.bin", "ddot"), 7002);
	assert_lacks(analyze("profile", "trace.bin").err, "damage");
}

Test(processes, nesting_beyond_the_limit_warns_once)
{
	struct outcome outcome = run_both_with_messages(
		COMMAND(.argv = steps("process", "nest=300 nest=300 dot=1")));
	cJSON *calls = read_calls("trace.bin");

	assert_one_warning(outcome, "deep");
	assert_calls(select_calls(calls, "* .depth=0"), "dgemv x2" BLAS, "ddot" BLAS);
	cr_assert_eq(count_calls(calls, "dgemv .depth=30"), 2);
	cr_assert_eq(count_calls(calls, "dgemv") + 1, (size_t)cJSON_GetArraySize(calls));
}

Test(processes, fork)
{
	cJSON *parent = trace_steps("process", "dot=1 fork dot=2 dot=3 parent dot=4",
				    "1\n2\n3\nchild: 0\n4\n");
	const char *child_file = only_file("trace.*.bin");
	cJSON *child = read_calls(child_file);
	int pid = (int)json_number(child, "0.pid");

	assert_calls(parent, "ddot n=1" BLAS, "ddot n=4" BLAS);
	assert_calls(child, formatted("ddot n=2 .tid=%d" BLAS, pid), "ddot n=3" BLAS);
	cr_assert_neq(pid, json_number(parent, "0.pid"));
	cr_assert_str_eq(child_file, scratch_path(formatted("trace.%d.bin", pid)));
	cr_assert_eq(profiled_calls(".", "ddot"), 4);
}

Test(processes, fork_that_runs_no_handlers)
{
	assert_calls(
		trace_steps("process", "dot=1 raw-fork dot=2 parent dot=3", "1\n2\nchild: 0\n3\n"),
		"ddot n=1" BLAS, "ddot n=3" BLAS);
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=2" BLAS);
}

Test(processes, forks_while_another_thread_keeps_calling)
{
	const char *words = "busy-thread";

	for (int i = 0; i < 10; i++)
		words = formatted("%s fork nest=1 parent", words);
	cr_assert_eq(count_occurrences(run_both(COMMAND(.argv = steps("process", words))).out,
				       "child: 0\n"),
		     10);
	cr_assert_eq(profiled_calls(".", "dgemv"), 10);
	cr_assert_eq(profiled_calls(".", "ddot"), profiled_calls("trace.bin", "ddot"));
}

Test(processes, forked_child_without_calls_writes_nothing)
{
	assert_calls(trace_steps("process", "dot=1 fork parent dot=2", "1\nchild: 0\n2\n"),
		     "ddot n=1" BLAS, "ddot n=2" BLAS);
	cr_assert_str_eq(list_folder("."), "trace.bin");
}

Test(processes, fork_inside_a_call_counts_it_once)
{
	assert_calls(trace_steps("process", "fork-inside dot=2 parent dot=3", "2\nchild: 0\n3\n"),
		     "dgemv" BLAS, "ddot n=3" BLAS);
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=2" BLAS);
}

Test(processes, forked_child_does_not_inherit_other_threads_calls)
{
	assert_calls(trace_steps("process", "stuck-thread fork dot=2 parent", "2\nchild: 0\n"),
		     "dgemv" UNFINISHED);
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=2" BLAS);
}

/* The child borrows the parent's memory, and with it the parent's trace. */
Test(processes, vfork)
{
	assert_calls(trace_steps("process", "dot=1 vfork=2 dot=3", "1\nchild: 0\n3\n"),
		     "ddot n=1" BLAS, "ddot n=2" BLAS, "ddot n=3" BLAS);
}

Test(processes, vfork_child_makes_the_first_call)
{
	struct outcome outcome = run_both(COMMAND(.argv = steps("process", "vfork=2 dots=7000"),
						  .env = LIST("DIAGTRACE_OUTPUT=%p.bin")));
	int pid = outcome.pid;

	cr_assert_str_eq(outcome.out, "child: 0\n28000\n");
	assert_calls(read_calls(formatted("%d.bin", pid)), "ddot n=2" BLAS,
		     formatted("ddot .pid=%d .tid=%d x7000" BLAS, pid, pid));
}

Test(processes, exec_keeps_the_pid_but_not_the_file)
{
	cJSON *first = trace_steps("process", "dot=1 exec dot=2 exec dot=3", "1\n2\n3\n");
	int pid = (int)json_number(first, "0.pid");

	assert_calls(first, "ddot n=1" BLAS);
	assert_calls(read_calls(formatted("trace.%d.bin", pid)), "ddot n=2" BLAS);
	assert_calls(read_calls(only_file(formatted("trace.%d?*.bin", pid))), "ddot n=3" BLAS);
	cr_assert_eq(profiled_calls(".", "ddot"), 3);
}

Test(processes, no_form_of_exec_looks_like_a_death_unless_it_failed)
{
	static const char *const forms[][2] = {{"execl", "one two\n"},
					       {"execlp", "one two\n"},
					       {"execle", "one two three\n"},
					       {"fexecve", "one two three\n"}};

	for (size_t i = 0; i < COUNT(forms); i++) {
		const char *form = forms[i][0];

		trace_steps("process", formatted("stuck-thread exec-shell=%s", form), forms[i][1]);
		assert_lacks(analyze("check").out, "died");
		run_both(COMMAND(.argv = steps("process",
					       formatted("dot=1 fail-to-exec=%s die-inside=kill",
							 form))));
		assert_contains(analyze("check").out, "the process died in dgemv");
	}
}

static void check_death(const char *last_step, int status, const char *unfinished_call)
{
	const char *words = formatted("dots=30000 %s", last_step);

	cr_assert_eq(run_both(COMMAND(.argv = steps("process", words))).status, status);
	assert_calls(read_calls("trace.bin"), "ddot x30000" BLAS, unfinished_call);
}

Test(processes, sigkill)
{
	check_death("die-inside=kill", -SIGKILL, "dgemv trans=N m=-1" UNFINISHED);
}

Test(processes, crash)
{
	check_death("crash", -SIGSEGV, "ddot n=8 incx=1 .result=null" UNFINISHED);
}

Test(processes, abort)
{
	check_death("die-inside=abort", -SIGABRT, "dgemv m=-1" UNFINISHED);
}

Test(processes, immediate_exit)
{
	check_death("die-inside=_exit", 5, "dgemv m=-1" UNFINISHED);
}

Test(processes, exit_inside_a_call)
{
	check_death("die-inside=exit", 6, "dgemv m=-1" UNFINISHED);
}

/* A descriptor that the tracer kept would now be the program's own file. */
Test(processes, closing_every_descriptor)
{
	assert_calls(trace_steps("process", "dot=1 close-all create=mine dots=70000",
				 "1\ndescriptor 3\n280000\n"),
		     "ddot x70001" BLAS);
	cr_assert_eq(file_size("mine"), 0);
}

/* The trace would be the next descriptor, and the tracer's message would overwrite its header. */
Test(processes, closing_standard_error)
{
	expect_output(COMMAND(.argv = steps("process",
					    "close-stderr dot=1 limit-file-size=99999 dots=70000")),
		      "1\n280000\n");
	cr_assert_gt(profiled_calls("trace.bin", "ddot"), 1000);
}

Test(processes, tracer_holds_no_descriptor)
{
	assert_calls(trace_steps("process", "close-all dot=1 create=mine", "1\ndescriptor 3\n"),
		     "ddot" BLAS);
}

Test(processes, changing_folder_before_and_after_the_first_call)
{
	make_folder("a");
	make_folder("a/b");
	assert_calls(trace_steps("process", "chdir=a dot=1 chdir=b dots=70000", "1\n280000\n"),
		     "ddot x70001" BLAS);
	cr_assert_str_eq(list_folder("a"), "b");
	cr_assert_str_eq(list_folder("a/b"), "");
}
