/* Where the file system cannot map a file, the trace is buffered and written. */
#include <signal.h>
#include <string.h>

#include "support/subjects.h"

static struct command buffered(const char *words)
{
	return COMMAND(.argv = steps("process", words), .env = EXTENDED(NULL, without_mappings()),
		       .traced = true);
}

Test(buffered_storage, trace_is_not_accessible_in_memory)
{
	const char *words = "dot=1 protections=/trace.bin";

	assert_contains(run_ok(COMMAND(.argv = steps("process", words), .traced = true)).out,
			"pages 6");
	cr_assert_null(strpbrk(strstr(run_ok(buffered(words)).out, "pages"), "1234567"));
	assert_calls(read_calls("trace.bin"), "ddot n=1" BLAS);
}

Test(buffered_storage, long_run_keeps_every_call_in_order)
{
	expect_output(buffered("dots=70000"), "280000\n");
	cr_assert_eq(assert_dots_in_order(read_calls("trace.bin")), 70000);
}

Test(buffered_storage, threads_are_written_when_they_end)
{
	cr_assert_eq(run_both(buffered("threads=4 thread-destructor die-inside=kill")).status,
		     -SIGKILL);
	cr_assert_eq(profiled_calls("trace.bin", "ddot"), 80002);
}

Test(buffered_storage, running_threads_and_exit_handlers_are_written_at_exit)
{
	expect_output(buffered("atexit stuck-thread"), "9\n");
	assert_calls(read_calls("trace.bin"), "dgemv .ended=unfinished" BLAS, "ddot n=9" BLAS);
}

Test(buffered_storage, call_from_a_librarys_destructor)
{
	struct command command = buffered("");

	command.argv = steps("loader-linked-pointers", "");
	expect_output(command, "1\n9\n");
	assert_calls(read_calls("trace.bin"), "ddot n=1" BLAS, "ddot n=9" BLAS);
}

Test(buffered_storage, forked_child_does_not_repeat_the_parents_buffer)
{
	expect_output(buffered("dot=1 fork dot=2 parent dot=3"), "1\n2\nchild: 0\n3\n");
	assert_calls(read_calls("trace.bin"), "ddot n=1" BLAS, "ddot n=3" BLAS);
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=2" BLAS);
}

Test(buffered_storage, kill_loses_only_recent_calls)
{
	cr_assert_eq(run_both(buffered("dot=1 dot=1 sleep-ms=300 dot=2 die-inside=kill")).status,
		     -SIGKILL);
	assert_calls(select_calls(read_calls("trace.bin"), "ddot n=1"), "ddot x2" BLAS);
}

Test(buffered_storage, file_size_limit)
{
	struct outcome outcome =
		run_both_with_messages(buffered("limit-file-size=250000 dots=700000"));

	cr_assert_str_eq(outcome.out, "2800000\n");
	assert_one_warning(outcome, "trace.bin");
	cr_assert_gt(assert_dots_in_order(read_calls("trace.bin")), 1000);
}
