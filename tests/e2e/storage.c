/* When the trace cannot be written, the program runs on and there is one warning. */
#include <sys/stat.h>

#include "summary_support.h"
#include "support/subjects.h"

#define MANY_DOTS "dots=700000"
#define THEIR_SUM "2800000\n"

static void expect_trouble(struct command command, const char *output, const char *cause)
{
	struct outcome outcome = run_both_with_messages(command);

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	cr_assert_str_eq(outcome.out, output);
	assert_one_warning(outcome, cause);
}

static void assert_readable_beginning(size_t size_limit)
{
	int count = assert_dots_in_order(read_calls("trace.bin"));

	cr_assert(count > 1000 && count < 700000, "%d calls", count);
	cr_assert_leq(file_size("trace.bin"), size_limit);
}

/* The mount goes with its namespace, so the script copies out what it wants to keep. */
static void expect_full_disk(const char *script, const char *output)
{
	const char *unshare = require_command("unshare", "util-linux");
	const char *mount = "mount -t tmpfs -o size=256k none disk";

	make_folder("disk");

	struct outcome trial = run(COMMAND(.argv = LIST(unshare, "-Urm", "sh", "-c", mount)));

	if (trial.status != 0)
		skip_test("cannot mount a tmpfs in a private namespace: %s", trial.err);
	expect_trouble(COMMAND(.argv = LIST(unshare, "-Urm", "sh", "-ec",
					    formatted("%s; cd disk; %s", mount, script),
					    program_path("process"))),
		       output, "No space left on device");
}

Test(storage, disk_fills_up)
{
	expect_full_disk("\"$0\" " MANY_DOTS "; cp -r . ..", THEIR_SUM);
	assert_readable_beginning(256 * 1024 + 65536);
}

Test(storage, disk_fills_up_under_many_threads)
{
	expect_full_disk("\"$0\" threads=8 dot=1", "1\n");
}

Test(storage, disk_fills_up_under_a_summary)
{
	const char *script = formatted(SUMMARY " '%s' sizes=9000 solves=9; cp -r . ..",
				       program_path("long-run"));

	expect_full_disk(script, "");
	assert_lacks(analyze("profile").err, "damage");
	cr_assert_gt(own_calls("trace.bin", "ddot"), 500);
}

Test(storage, disk_is_full_from_the_start)
{
	expect_full_disk("head -c 256k /dev/zero >filler; \"$0\" dot=1 dot=2", "1\n2\n");
}

/* Writing past the limit would raise SIGXFSZ, which kills. */
Test(storage, file_size_limit)
{
	expect_trouble(COMMAND(.argv = steps("process", "limit-file-size=250000 " MANY_DOTS)),
		       THEIR_SUM, "trace.bin");
	assert_readable_beginning(250000);
}

Test(storage, file_size_limit_set_after_the_first_call)
{
	expect_trouble(
		COMMAND(.argv = steps("process", "dots=7 limit-file-size=250000 " MANY_DOTS)),
		"28\n" THEIR_SUM, "trace.bin");
	assert_readable_beginning(250000);
}

Test(storage, file_size_limit_of_zero)
{
	expect_trouble(COMMAND(.argv = steps("process", "limit-file-size=0 dot=1 dot=2")), "1\n2\n",
		       "trace.bin");
}

Test(storage, warning_does_not_kill_when_stderr_is_at_the_limit_too)
{
	expect_output(COMMAND(.argv = steps("process", "stderr=log limit-file-size=0 dot=1")),
		      "1\n");
}

Test(storage, warning_does_not_kill_when_stderr_is_a_broken_pipe)
{
	expect_output(COMMAND(.argv = steps("process", "break-stderr limit-file-size=0 dot=1")),
		      "1\n");
}

Test(storage, unwritable_folder)
{
	make_folder("locked");
	cr_assert_eq(chmod(scratch_path("locked"), 0555), 0);
	if (run(COMMAND(.argv = LIST("test", "-w", "locked"), .prepare = obey_permissions))
		    .status == 0)
		skip_test("this user can write anywhere and cannot give that up");
	expect_trouble(COMMAND(.argv = steps("process", "dot=1 threads=2 dot=2"),
			       .folder = "locked", .prepare = obey_permissions),
		       "1\n2\n", "trace.bin: Permission denied");
	cr_assert_str_eq(list_folder("locked"), "");
}

Test(storage, trace_deleted_while_running)
{
	expect_trouble(
		COMMAND(.argv = steps("process", "dot=1 'shell=rm -f trace.bin' " MANY_DOTS)),
		"1\n" THEIR_SUM, "trace.bin");
	cr_assert_str_eq(list_folder("."), "");
}

/* A summary does not grow, so it notices only at exit. */
Test(storage, summary_deleted_while_running)
{
	expect_trouble(
		COMMAND(.argv = steps("process", "dots=70000 'shell=rm -f trace.bin' " MANY_DOTS),
			.env = LIST(SUMMARY)),
		"280000\n" THEIR_SUM, "trace.bin was deleted");
	cr_assert_str_eq(list_folder("."), "");
}

Test(storage, buffered_trace_is_written_before_an_exec)
{
	expect_output(COMMAND(.argv = steps("process", "stuck-thread dots=7 exec-shell=execl"),
			      .env = LIST(pretend_nfs())),
		      "28\none two\n");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 7);
}

Test(storage, buffered_trace_truncated_while_running)
{
	expect_output(COMMAND(.argv = steps("process", "dot=1 'shell=: >trace.bin' " MANY_DOTS),
			      .env = LIST(pretend_nfs())),
		      "1\n" THEIR_SUM);
}

Test(storage, trace_replaced_while_running)
{
	const char *words = "dot=1 'shell=echo mine >other; mv other trace.bin' " MANY_DOTS;
	struct outcome outcome = run_ok(COMMAND(.argv = steps("process", words), .traced = true));

	cr_assert_str_eq(outcome.out, "1\n" THEIR_SUM);
	assert_one_warning(outcome, "trace.bin");
	cr_assert_eq(file_size("trace.bin"), sizeof("mine"));
}
