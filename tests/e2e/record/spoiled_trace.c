/* Nothing that is done to a live trace kills the program, and the tracer writes over nothing that
 * takes its place. The untraced run of each program gives the expected output. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/fast_calls.h"
#include "support/subjects.h"
#include "support/summaries.h"

#define OWN_DATA_SIZE (2 << 20)

static struct outcome survive(const char *words, const char *const *env)
{
	run(COMMAND(.argv = LIST("sh", "-c", "rm -f trace*")));

	struct outcome untraced = run(COMMAND(.argv = steps("hazards", words), .env = env));

	run(COMMAND(.argv = LIST("rm", "-f", "trace.bin")));

	struct outcome traced =
		run(COMMAND(.argv = steps("hazards", words), .env = env, .traced = true));

	cr_assert_eq(traced.status, untraced.status, "%s: %d, and %d untraced", words,
		     traced.status, untraced.status);
	cr_assert_neq(traced.status, 127, "%s", traced.err);
	cr_assert_str_eq(traced.out, untraced.out, "%s:\n%s\nand not:\n%s", words, traced.out,
			 untraced.out);
	return traced;
}

static void survive_in_each_mode(const char *words, void (*check)(void))
{
	const char *const *const modes[] = {NULL, LIST(SUMMARY), LIST(without_mappings())};

	for (size_t i = 0; i < 3; i++) {
		struct outcome outcome = survive(words, modes[i]);

		cr_assert_eq(outcome.status, 0, "%s", words);
		assert_one_warning(outcome, "trace.bin");
		if (check)
			check();
	}
}

static void assert_empty(void)
{
	cr_assert_eq(file_size("trace.bin"), 0);
}

Test(spoiled_trace, truncated)
{
	survive_in_each_mode("dots=9000 truncate=0 dots=90000", assert_empty);
	survive_in_each_mode("dots=9000 inside-call truncate=0", assert_empty);
	survive_in_each_mode("dots=9000 truncate=0", assert_empty);
	assert_takes_fast_path(COMMAND(.argv = steps("hazards", "dots=9000")), 900);
}

Test(spoiled_trace, cut_in_the_middle_and_still_readable)
{
	survive_in_each_mode("dots=90000 truncate=32768 dots=90000", NULL);
	cr_assert_gt(assert_dots_in_order(read_calls("trace.bin")), 100);
	assert_starts_incomplete("trace.bin", "cut short");
	assert_lacks(unwrapped(analyze("trace.bin").out), "by a signal");
}

static void assert_ends_in_own_data(void)
{
	size_t size;
	const char *bytes = read_file("trace.bin", &size);
	const char *data = bytes + size - OWN_DATA_SIZE;

	cr_assert_geq(size, OWN_DATA_SIZE);
	cr_assert_eq(memcmp(data, data + 1, OWN_DATA_SIZE - 1), 0);
}

/* Zeros look like unused room, and the other bytes like records to a summary that reads them. */
Test(spoiled_trace, data_that_takes_its_place_is_not_touched)
{
	static const char *const ways[] = {"rewrite=0",	  "rewrite=1", "rewrite=33",
					   "overwrite=0", "append=7",  "inside-call rewrite=5"};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		survive_in_each_mode(formatted("dots=9000 %s dots=90000 shapes=900", ways[i]),
				     assert_ends_in_own_data);
		survive_in_each_mode(formatted("dots=9000 %s", ways[i]), assert_ends_in_own_data);
	}
}

Test(spoiled_trace, while_other_threads_record)
{
	for (int round = 0; round < 10; round++) {
		survive_in_each_mode("dots=1 amid-calls truncate=0", NULL);
		survive_in_each_mode("dots=1 amid-calls rewrite=33", NULL);
		survive_in_each_mode("dots=1 block amid-calls truncate=0", NULL);
	}
}

Test(spoiled_trace, while_the_program_has_its_own_handler)
{
	static const char *const handlers[] = {"", "=once", "=signal", "=sysv", "=ignore"};

	for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
		survive_in_each_mode(
			formatted("dots=9 handle-bus%s truncate=0 dots=9 show-action send-bus",
				  handlers[i]),
			NULL);
		survive_in_each_mode(
			formatted("handle-bus%s dots=9 truncate=0 dots=9 send-bus show-action",
				  handlers[i]),
			NULL);
	}
}

Test(spoiled_trace, while_signals_are_blocked)
{
	static const char *const ways[] = {
		"dots=900 block truncate=0 dots=9 show-mask",
		"block dots=900 truncate=0 dots=9 show-mask",
		"dots=900 inside-call block truncate=0 dots=9 show-mask",
		"dots=900 full-mask-handler show-action=other",
		"dots=900 full-mask-suspend",
		"dots=900 full-mask-jump truncate=0 dots=9 show-mask",
		"dots=900 full-mask-jump=context truncate=0 dots=9 show-mask",
		"handle-bus dots=900 block send-bus truncate=0 dots=9 show-mask unblock",
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		survive_in_each_mode(ways[i], NULL);
}

Test(spoiled_trace, the_programs_own_bus_errors_reach_it)
{
	static const char *const ways[] = {
		"dots=9 show-action handle-bus own-fault show-action own-fault",
		"dots=9 handle-bus send-bus send-bus=all",
		"handle-bus=signal dots=9 vfork-reset send-bus show-action",
		"handle-bus dots=9 block send-bus=all dots=9 show-mask unblock show-mask",
		"handle-bus=ignore dots=9 send-bus exec show-action send-bus",
		"dots=9 block dots=9 exec show-mask",
		"dots=9 block dots=900 exec show-mask",
		"block dots=900 show-mask dots=900 send-bus dots=900 show-mask",
		"handle-bus block dots=900 send-bus=all dots=900 show-mask unblock",
		"block dots=900 amid-calls send-bus=all show-mask",
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		struct outcome outcome = survive(ways[i], NULL);

		cr_assert_eq(outcome.status, 0, "%s", ways[i]);
		cr_assert_str_eq(outcome.err, "");
		cr_assert_geq(own_calls("trace.bin", "ddot"), 9);
	}
}

Test(spoiled_trace, the_programs_own_bus_errors_still_kill_it)
{
	static const char *const ways[] = {
		"dots=9 own-fault",
		"dots=9 send-bus",
		"dots=9 send-bus=all",
		"handle-bus=ignore dots=9 own-fault",
		"handle-bus dots=9 block dots=1 own-fault",
		"handle-bus dots=9 block dots=900 own-fault",
		"handle-bus=once dots=9 own-fault own-fault",
		"dots=9 block send-bus dots=9 show-mask unblock",
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		cr_assert_eq(survive(ways[i], NULL).status, -SIGBUS, "%s", ways[i]);
}

Test(spoiled_trace, a_thread_that_blocks_signals_keeps_the_call_that_it_died_in)
{
	survive("block dots=7000 inside-call kill", NULL);
	cr_assert_eq(own_calls("trace.bin", "ddot"), 7000);
	assert_contains(analyze("check").out, "the process died in dgemv");
}

Test(spoiled_trace, a_thread_that_blocks_signals_makes_no_system_call_for_each_call)
{
	run_ok(COMMAND(.argv = joined_lists(LIST(require_command("strace", "strace"), "-o", "log",
						 "-e", "trace=rt_sigprocmask", "-E",
						 formatted("LD_PRELOAD=%s", platform_tracer())),
					    steps("hazards", "block dots=200000"))));
	cr_assert_eq(own_calls("trace.bin", "ddot"), 200000);
	cr_assert_lt(count_occurrences(read_file("log", NULL), "\n"), 100000);
}

/* A sanitizer wraps the functions for signals, and has found libc's before the tracer does. */
Test(spoiled_trace, under_a_sanitizer)
{
	static const char *const programs[] = {"hazards-address", "hazards-thread"};
	static const char *const ways[] = {"dots=90 handle-bus truncate=0 dots=9",
					   "dots=90 block truncate=0 dots=9"};

	for (size_t i = 0; i < 4; i++) {
		unlink(scratch_path("trace.bin"));

		struct outcome outcome = run_ok(
			COMMAND(.argv = steps(programs[i / 2], ways[i % 2]), .traced = true));

		cr_assert_str_eq(outcome.out, "");
		assert_one_warning(outcome, "truncated");
	}
}

Test(spoiled_trace, python_with_faulthandler_and_regions_before_any_library)
{
	const char *script = "import ctypes, faulthandler, os, signal\n"
			     "api = ctypes.CDLL(None)\n"
			     "api.diagtrace_region_begin(b'all')\n"
			     "faulthandler.enable()\n"
			     "assert 'rw-s' in [m.split()[1] for m in open('/proc/self/maps')\n"
			     "                  if 'trace.bin' in m]\n"
			     "os.truncate('trace.bin', 0)\n"
			     "api.diagtrace_region_end()\n"
			     "print('alive', flush=True)\n"
			     "os.kill(os.getpid(), signal.SIGBUS)\n";
	struct outcome outcome =
		run(COMMAND(.argv = LIST(require_command("python3", "python3"), "-c", script),
			    .traced = true));

	cr_assert_str_eq(outcome.out, "alive\n", "%s", outcome.err);
	cr_assert_eq(count_occurrences(outcome.err, "Fatal Python error: Bus error"), 1);
	cr_assert_eq(outcome.status, -SIGBUS);
}
