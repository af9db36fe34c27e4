/* diagtrace.h, and the signal that switches recording. The program prints each status as a digit.
 */
#include "cuda/cuda_support.h"
#include "live_support.h"
#include "support/installed.h"

#define PAUSED "DIAGTRACE_START=paused"
#define SIGNAL "DIAGTRACE_SIGNAL=USR2"
#define PROFILE "DIAGTRACE_LAYER=profile"

Test(control, needs_no_link_flag_and_no_preload)
{
	for (const char *const *program = LIST("controlled", "controlled-no-pie", "controlled-cxx");
	     *program; program++) {
		struct command command = {
			.argv = steps(*program, "dot=1 begin open=a dot=2 close end dot=3"),
			.env = LIST(PAUSED)};
		cr_assert_str_eq(run_ok(command).out, "1111");
		command.traced = true;
		cr_assert_str_eq(run_ok(command).out, "0000", "%s", *program);
		assert_calls(read_calls("trace.bin"), "region:a", "  ddot n=2");
	}
}

Test(control, misuse_has_a_status)
{
	cr_assert_str_eq(controlled("layer=8 layer=-1 levels=0 open=", NULL).out, "2222");
	cr_assert_str_eq(controlled("end resume close write flush", NULL).out, "33333");
	cr_assert_str_eq(controlled("begin begin open=a end close end pause", NULL).out, "0303003");
}

Test(control, layers_and_levels_change_for_functions_already_called)
{
	cr_assert_str_eq(
		controlled("nested=1 layer=1 levels=1 nested=2 defaults nested=3", NULL).err,
		"cblas_ddot n=2 incx=1 incy=1\n");
	assert_calls(read_calls("trace.bin"), "cblas_ddot", "  ddot", "cblas_ddot n=2",
		     "cblas_ddot n=3", "  ddot");
	assert_contains(analyze("report", "trace.bin").out, "diagtrace_set_max_levels(1)\n");
}

Test(control, write_keeps_the_profile_and_flush_clears_it)
{
	cr_assert_str_eq(
		profile_rows(controlled("dot=1 write dot=1 flush flush dot=1", PROFILE).err),
		"-\n1 ddot\n-\n2 ddot\n-\n1 ddot\n");
}

Test(control, regions_nest_and_are_no_level)
{
	const char *rows = "-\n1 region:a\n2   region:b\n2     cblas_ddot\n";
	struct outcome outcome =
		controlled("open=a open=b nested=1 close open=b nested=1 close close", PROFILE,
			   "DIAGTRACE_LEVELS=1");

	cr_assert_str_eq(profile_rows(outcome.err), rows);
	cr_assert_str_eq(profile_rows(analyze("profile", "--levels", "1", "trace.bin").out), rows);
	const char *bench = analyze("bench", "trace.bin").out;
	assert_contains(bench, "diag-bench cblas_ddot --n 1 ");
	assert_lacks(bench, "region");
	assert_lacks(bench, "level=");
}

Test(control, calls_in_a_region_keep_their_sites_and_stacks)
{
	require_unwinder();
	controlled("open=a dot=1 close", "DIAGTRACE_BACKTRACE=2");

	const char *profile = analyze("profile", "--by", "site", "trace.bin").out;
	assert_contains(profile, "ddot");
	assert_lacks(profile, "region:");
	assert_contains(analyze("calls", "trace.bin").out, " from ");
}

Test(control, regions_match_their_ends_across_a_pause)
{
	cr_assert_str_eq(controlled("open=a pause open=b resume open=c close close dot=1 pause "
				    "close resume dot=2 close",
				    NULL)
				 .out,
			 "00000000003");
	assert_calls(read_calls("trace.bin"), "region:a", "  region:c", "  ddot n=1", "ddot n=2");
}

Test(control, a_region_cannot_outlive_or_end_across_a_call)
{
	cr_assert_str_eq(controlled("open=a region_inside dot=3 close", NULL).out, "0300");
	assert_calls(read_calls("trace.bin"), "region:a", "  dgemv",
		     "    region:forgotten .ended=unwound", "      ddot n=2", "  ddot n=3");
}

Test(control, from_ctypes)
{
	struct command command = {.argv = LIST(require_command("python3", "python3"),
					       script_path("features", "controlled.py"))};

	cr_assert_str_eq(run_both(command).out, "25.0\n");
	assert_contains(profile_rows(analyze("profile", "trace.bin").out),
			"1 region:load and multiply\n1   cblas_ddot\n");
}

Test(control, a_signal_switches_recording)
{
	for (const char *const *name = LIST("USR2", "sigusr2", "12"); *name; name++) {
		controlled("restarts dot=1 signal dot=2 signal dot=3", PAUSED,
			   formatted("DIAGTRACE_SIGNAL=%s", *name));
		assert_calls(read_calls("trace.bin"), "ddot n=2");
	}
}

Test(control, stacks_balance_when_switched_in_mid_call)
{
	struct outcome outcome = controlled("signal_inside dot=4", SIGNAL, PROFILE);
	assert_calls(read_calls("trace.bin"), "dgemv", "  ddot n=2");
	cr_assert_str_eq(profile_rows(outcome.err), "-\n1 dgemv\n1   ddot\n");

	controlled("signal_inside dot=4", SIGNAL, PAUSED);
	assert_calls(read_calls("trace.bin"), "ddot n=3", "ddot n=4");
}

Test(control, the_programs_own_handler_wins_with_a_warning)
{
	assert_one_warning(controlled("own_handler=early signal dot=1", SIGNAL), "has its own");
	assert_calls(read_calls("trace.bin"), "ddot");
	assert_one_warning(controlled("dot=1 own_handler signal dot=1", SIGNAL), "has set its own");
	assert_calls(read_calls("trace.bin"), "ddot x2");
}

/* The stand-in's device memory faults, so a pointer mode that was missed would kill the program. */
Test(control, handles_are_followed_while_paused)
{
	struct command command = on_standins("steps", "start stream scalars=device signal gemm=1",
					     LIST(PAUSED, SIGNAL, "DIAGTRACE_LEVELS=1"));
	command.traced = true;
	run_ok(command);

	cr_assert_eq(count_calls(read_calls("trace.bin"), "cublasCreate"), 0);
	assert_calls(select_calls(read_calls("trace.bin"), "cublasDgemm"),
		     "cublasDgemm stream=\"0x5100\" pointer_mode=CUBLAS_POINTER_MODE_DEVICE");
}
