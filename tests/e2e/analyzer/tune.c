/* Running the trials. What is concluded from their times is tested on set figures, in
 * tests/unit/trials.c. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define THREADS "OPENBLAS_NUM_THREADS"

/* The script follows a traced call to OpenBLAS on two threads. */
static struct outcome tune(const char *options, const char *script)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		skip_as_expected(OTHER_PROCESSOR,
				 "OpenBLAS uses no more threads than there are cores");
	write_text("app.sh", formatted("'%s' open=%s dot=ddot_ >/dev/null\n%s\n",
				       program_path("loader"), OPENBLAS_FILE, script));
	write_text("input", "from the file\n");
	return run(COMMAND(.argv = LIST("sh", "-c",
					formatted("mkdir -p tmp; export TMPDIR=$PWD/tmp " THREADS
						  "=2; "
						  "exec \"$0\" tune %s -- sh app.sh <input",
						  options),
					build_path("diag-analyze")),
			   .env = openblas_backend().env));
}

static const cJSON *trials_of(const char *options, const char *script)
{
	struct outcome outcome = tune(formatted("--format json %s", options), script);

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	return parse_json(outcome.out);
}

static void assert_no_litter(void)
{
	glob_t found;

	cr_assert_eq(glob("tmp/*", 0, NULL, &found), GLOB_NOMATCH);
	cr_assert_eq(glob("*.bin", 0, NULL, &found), GLOB_NOMATCH);
}

Test(tune, runs_each_setting_untraced_on_the_same_input)
{
	struct outcome outcome = tune("--runs 1", "echo \"$" THREADS
						  ",$OPENBLAS_THREAD_TIMEOUT,${LD_PRELOAD:+traced},"
						  "$(cat)\" >>log; sleep 0.2; echo hidden");

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(read_file("log", NULL), "2,,traced,from the file\n2,,,from the "
						"file\n1,,,from the file\n2,4,,from the file\n");
	assert_contains(outcome.err,
			"at most 6 more will time them; the program's side effects will repeat");
	assert_contains(outcome.err, "round 1 of 1, " THREADS "=1: ");
	assert_lacks(outcome.out, "export");
	assert_lacks(outcome.out, "hidden");
	assert_no_litter();
}

Test(tune, notes_another_output_and_never_picks_a_setting_that_fails)
{
	const cJSON *json = trials_of("--runs 2", "sleep 0.5; echo $" THREADS
						  "; [ -z \"$OPENBLAS_THREAD_TIMEOUT\" ]");

	assert_json(json_at(json, "trials.0"),
		    "{'env':{},'runs':2,'speedup':1,'same_output':true}");
	assert_json(json_at(json, "trials.1"),
		    "{'env':{'" THREADS "':'1'},'same_output':false,'same_status':true}");
	assert_json(json_at(json, "trials.2"), "{'runs':1,'speedup':null,'same_status':false}");
	assert_json(json, "{'best':null}");
	assert_json(json_at(trials_of("--runs 2", "echo $$"), "trials.1"), "{'same_output':null}");
}

Test(tune, a_program_that_fails_when_it_is_run_again_is_not_timed)
{
	struct outcome outcome = tune("", "mkdir results");

	cr_assert_eq(outcome.status, 2);
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "exit status changed when it was run again");
}

Test(tune, a_timeout_ends_the_whole_program)
{
	const cJSON *json =
		trials_of("--runs 1 --timeout 2",
			  "if [ $" THREADS " = 1 ]; then flock lock sleep 600 & wait; fi");

	assert_json(json_at(json, "trials.1"), "{'timed_out':true,'speedup':null}");
	run_ok(COMMAND(.argv = LIST("flock", "--timeout", "20", "lock", "true")));
}

Test(tune, a_signal_ends_it_and_the_program)
{
	struct outcome outcome =
		tune("", "[ -n \"$LD_PRELOAD\" ] || { kill $PPID; exec sleep 600; }");

	cr_assert_eq(outcome.status, -SIGTERM);
	assert_no_litter();
}

Test(tune, tries_each_library_and_refuses_what_is_none)
{
	const char *options = formatted("--runs 1 --lib %s --lib %s", NETLIB_BLAS, BLIS_FILE);
	const cJSON *json = trials_of(options, "echo \"$LD_PRELOAD\" >>log");

	assert_contains(json_string(json, "trials.3.env.LD_PRELOAD"), "/blas/libblas.so");
	assert_contains(json_string(json, "trials.4.env.LD_PRELOAD"), "/blis-serial/libblas.so");
	assert_contains(read_file("log", NULL), "/blis-serial/libblas.so");
	assert_contains(tune("--lib app.sh", "").err, "--lib app.sh: it is not a shared library");
	cr_assert_eq(tune("--runs 0.5", "").status, 2);
}

Test(tune, with_nothing_to_try_it_makes_no_more_runs)
{
	struct outcome outcome = analyze("tune", "--", "sh", "-c", "echo >>log");

	cr_assert_str_eq(outcome.out, "The run suggests no setting to try.\n");
	cr_assert_str_eq(read_file("log", NULL), "\n");
	outcome = analyze("tune", "--", "./missing");
	cr_assert_eq(outcome.status, 2);
	assert_contains(outcome.err, "diag-analyze: cannot run ./missing");
}
