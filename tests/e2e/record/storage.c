/* When the trace cannot be written, the program runs on and is told why. */
#include <sys/stat.h>

#include "support/subjects.h"
#include "support/summaries.h"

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
static struct command on_small_disk(const char *script)
{
	const char *unshare = require_command("unshare", "util-linux");
	const char *mount = "mount -t tmpfs -o size=1m none disk";

	make_folder("disk");

	struct outcome trial = run(COMMAND(.argv = LIST(unshare, "-Urm", "sh", "-c", mount)));

	if (trial.status != 0)
		skip_as_expected(KERNEL_LIMIT, "cannot mount a tmpfs in a private namespace: %s",
				 trial.err);
	return COMMAND(.argv = EXTENDED(NULL, unshare, "-Urm", "sh", "-ec",
					formatted("%s; cd disk; %s", mount, script),
					program_path("process")));
}

#define THEN_HALF_THE_DISK "; head -c 500k /dev/zero >results; cp -r . .."

Test(storage, small_disk_keeps_room_for_the_program_and_every_call_is_counted)
{
	expect_trouble(on_small_disk("\"$0\" " MANY_DOTS THEN_HALF_THE_DISK), THEIR_SUM,
		       "nearly full disk");
	assert_readable_beginning(512 << 10);
	cr_assert_eq(own_calls("trace.bin", "ddot"), 700000);
}

Test(storage, processes_that_share_a_small_disk_leave_room_together)
{
	const char *script =
		"for i in $(seq 12); do \"$0\" " MANY_DOTS " & done >/dev/null 2>&1; wait; "
		"head -c 24k /dev/zero >results";

	cr_assert_eq(run_both(on_small_disk(script)).status, 0);
}

Test(storage, saved_operands_and_live_text_leave_room_too)
{
	const char *script =
		"DIAGTRACE_LAYER=trace DIAGTRACE_LOG_PATH=log DIAGTRACE_MODE=summary "
		"\"$0\" dots=70000; head -c 400k /dev/zero >results; rm -f log results; "
		"head -c 900k /dev/zero >filler; DIAGTRACE_CAPTURE=ddot \"$0\" dots=70; "
		"head -c 40k /dev/zero >results";

	cr_assert_eq(run_both_with_messages(on_small_disk(script)).status, 0);
}

Test(storage, disk_that_another_writer_fills_stops_recording_and_the_report_says_so)
{
	struct outcome outcome = run_both_with_messages(
		on_small_disk("\"$0\" dots=700 'shell=cat /dev/zero >filler 2>&- || :' " MANY_DOTS
			      "; cp -r . .."));

	cr_assert_str_eq(outcome.out, "2800\n" THEIR_SUM);
	assert_contains(outcome.err, "later calls are not recorded");
	cr_assert_geq(assert_dots_in_order(read_calls("trace.bin")), 700);
	assert_starts_incomplete("trace.bin", "recording stopped early");
}

/* The stand-in refuses to let a file pass 1 MiB. */
Test(storage, quota_that_the_trace_used_up_is_given_back)
{
	expect_trouble(COMMAND(.argv = steps("process", MANY_DOTS),
			       .env = LIST(preloading("libsmall-quota.so"))),
		       THEIR_SUM, "quota");
	assert_readable_beginning(512 << 10);
	assert_lacks(analyze("profile").err, "damage");
	assert_starts_incomplete("trace.bin", "recording stopped early");
}

Test(storage, disk_is_full_from_the_start)
{
	expect_trouble(on_small_disk("head -c 1000k /dev/zero >filler; \"$0\" dot=1 dot=2"),
		       "1\n2\n", "No space left on device");
}

/* Writing past the limit would raise SIGXFSZ, which kills. */
Test(storage, file_size_limit)
{
	expect_trouble(COMMAND(.argv = steps("process", "limit-file-size=2000000 " MANY_DOTS)),
		       THEIR_SUM, "trace.bin");
	assert_readable_beginning(2000000);
	cr_assert_eq(own_calls("trace.bin", "ddot"), 700000);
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
		skip_as_expected(PRIVILEGES,
				 "this user can write anywhere and cannot give that up");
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
			      .env = LIST(without_mappings())),
		      "28\none two\n");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 7);
}

Test(storage, trace_replaced_while_running)
{
	const char *words = "dot=1 'shell=echo mine >other; mv other trace.bin' " MANY_DOTS;
	struct outcome outcome = run_ok(COMMAND(.argv = steps("process", words), .traced = true));

	cr_assert_str_eq(outcome.out, "1\n" THEIR_SUM);
	assert_one_warning(outcome, "trace.bin");
	cr_assert_eq(file_size("trace.bin"), sizeof("mine"));
}
