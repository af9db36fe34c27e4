/* A program behaves under `diag-analyze run` as it does alone. */
#include "sampling_support.h"

#include <signal.h>
#include <unistd.h>

static struct outcome run_alike(struct command command)
{
	struct outcome alone = run(command);

	command.argv = joined_lists(LIST(RUN), command.argv);

	struct outcome sampled = run(command);

	cr_assert_eq(sampled.status, alone.status, "%s", sampled.err);
	cr_assert_str_eq(sampled.out, alone.out);
	cr_assert_gt(json_number(report_of_run(), "time.wall_ns"), 0);
	return sampled;
}

static void ignore_and_block_signals(void)
{
	sigset_t blocked;

	signal(SIGCHLD, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
}

Test(unchanged_program, has_the_same_signals_and_threads)
{
	const char *const *argv = LIST("grep", "-E", "^(Sig(Blk|Ign|Pnd)|ShdPnd|Threads|TracerPid)",
				       "/proc/self/status");

	run_alike(COMMAND(.argv = argv));
	run_alike(COMMAND(.argv = argv, .prepare = ignore_and_block_signals));
}

Test(unchanged_program, has_the_same_descriptors_and_input)
{
	struct outcome outcome =
		run_alike(COMMAND(.argv = LIST("sh", "-c", "ls /proc/self/fd; cat; exit 9"),
				  .input = "typed"));

	assert_contains(outcome.out, "typed");
}

Test(unchanged_program, may_be_killed)
{
	cr_assert_eq(run_alike(COMMAND(.argv = LIST(BUSY, "spin=30", "die"))).status, -SIGKILL);
}

Test(unchanged_program, may_be_stopped_and_continued)
{
	static const char script[] =
		"(until grep -q '^State:.T' /proc/$$/status; do sleep 0.01; done; sleep 0.05; "
		"echo stopped; kill -CONT $$) & kill -STOP $$; echo continued";

	cr_assert_str_eq(run_alike(COMMAND(.argv = LIST("sh", "-c", script))).out,
			 "stopped\ncontinued\n");
}

Test(unchanged_program, gets_a_batch_systems_warning)
{
	static const char script[] = "trap 'exit 7' USR1; kill -USR1 $PPID; "
				     "for i in $(seq 1000); do sleep 0.01; done";

	cr_assert_eq(run(COMMAND(.argv = LIST(RUN, "sh", "-c", script))).status, 7);
}

Test(unchanged_program, keeps_its_terminal_and_gets_one_ctrl_c)
{
	write_text("typist.py", "import os, pty, sys\n"
				"pid, terminal = pty.fork()\n"
				"if pid == 0:\n"
				"    os.execv(sys.argv[1], sys.argv[1:])\n"
				"seen = b''\n"
				"while b'ready' not in seen:\n"
				"    seen += os.read(terminal, 99)\n"
				"os.write(terminal, b'\\3')\n"
				"print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))\n");
	write_text("counter.py",
		   "import os, signal, sys\n"
		   "assert os.tcgetpgrp(0) == os.getpgrp()\n"
		   "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])\n"
		   "print('ready', flush=True)\n"
		   "signal.sigwait([signal.SIGINT])\n"
		   "sys.exit(12 if signal.sigtimedwait([signal.SIGINT], 0.2) else 11)\n");
	cr_assert_str_eq(run_ok(COMMAND(.argv = LIST(debian_python(), "typist.py", RUN,
						     debian_python(), "counter.py")))
				 .out,
			 "11\n");
	cr_assert_geq(json_number(report_of_run(), "time.wall_ns"), 200 * MS);
}

Test(unchanged_program, may_start_many_short_children)
{
	run_alike(
		COMMAND(.argv = LIST("sh", "-c",
				     "for i in $(seq 100); do /bin/echo $i; done; $0 dot", BUSY)));
	assert_undamaged("trace.bin");
}

Test(unchanged_program, keeps_its_setgid)
{
	if (geteuid() != 0)
		skip_as_expected(PRIVILEGES, "only root can give a file to any group");
	run_ok(COMMAND(.argv = LIST("install", "-g", "1", "-m", "2755",
				    require_command("id", "coreutils"), "id")));
	run_alike(COMMAND(.argv = LIST("./id", "-g")));
}
