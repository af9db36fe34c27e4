/* Keeping samples in a run's traces: limits, other files, privacy and later commands. */
#include "sampling_support.h"

#include <string.h>

static void assert_same_file(const char *name, const char *copy)
{
	run_ok(COMMAND(.argv = LIST("cmp", name, copy)));
}

/* Traces a call, copies the trace before `run` can add to it, and then runs `more`. */
static struct outcome run_and_copy(const char *const *env, const char *more)
{
	return run_ok(COMMAND(.argv = LIST(RUN, "sh", "-c",
					   formatted("$0 dot spin=50; cp trace.bin copy; %s", more),
					   BUSY, build_path("diag-analyze")),
			      .env = env));
}

Test(stored_samples, never_pass_the_size_limit)
{
	run_and_copy(LIST("DIAGTRACE_MAX_SIZE=1M"), "");
	cr_assert_gt(file_size("trace.bin"), file_size("copy"));

	bool has_met_limit = false;

	for (size_t limit = 8192; limit <= 65536; limit += 4096) {
		const char *setting = formatted("DIAGTRACE_MAX_SIZE=%zu", limit);
		struct outcome outcome =
			run_ok(COMMAND(.argv = LIST(RUN, "env", setting, BUSY, "dot")));

		cr_assert_leq(file_size("trace.bin"), limit);
		assert_lacks(analyze("report", "trace.bin").err, "damaged");
		has_met_limit |= strstr(outcome.err, "cannot add the samples") != NULL;
	}
	cr_assert(has_met_limit);
}

Test(stored_samples, a_trace_of_samples_alone_keeps_to_the_size_limit)
{
	run_ok(COMMAND(.argv = LIST(RUN, "sleep", "0.25"), .env = LIST("DIAGTRACE_MAX_SIZE=4K")));
	cr_assert_str_eq(list_folder("."), "report.json");
	cr_assert_geq(json_number(report_of_run(), "time.wall_ns"), 250 * MS);
}

Test(stored_samples, a_failed_write_leaves_the_trace_whole)
{
	require_command("prlimit", "util-linux");

	struct outcome outcome =
		run_and_copy(NULL, "prlimit --pid $PPID --fsize=$(($(wc -c <copy) + 100))");

	assert_contains(outcome.err, "cannot add the samples");
	cr_assert_eq(file_size("trace.bin"), file_size("copy"));
	assert_undamaged("trace.bin");
}

Test(stored_samples, leave_reduced_and_gzipped_copies_alone)
{
	struct outcome outcome =
		run_and_copy(NULL, "$0 dot; $1 reduce -o both . && gzip <copy >packed && "
				   "cp both trace.both.bin && cp packed trace.bin.gz");

	assert_lacks(outcome.err, "not a diagtrace trace");
	assert_same_file("trace.both.bin", "both");
	assert_same_file("trace.bin.gz", "packed");
}

Test(stored_samples, leave_the_trace_of_a_process_that_is_still_exiting_alone)
{
	static const char script[] =
		"$0 dot linger-until=go >/dev/null 2>&1 & "
		"until [ -e lingering ]; do sleep 0.01; done; cp trace.bin copy";

	run_ok(COMMAND(.argv = LIST(RUN, "sh", "-c", script, BUSY)));

	int difference = run(COMMAND(.argv = LIST("cmp", "trace.bin", "copy"))).status;

	write_text("go", "");
	run_ok(COMMAND(.argv = LIST("flock", "trace.bin", "true")));
	cr_assert_eq(difference, 0);
	assert_undamaged("trace.bin");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 2);
}

Test(stored_samples, an_earlier_trace_survives_a_run_with_no_calls)
{
	save_sample();
	run_ok(COMMAND(.argv = LIST("cp", "trace.bin", "copy")));
	run_ok(COMMAND(.argv = LIST(RUN, "sleep", "0.25")));
	assert_same_file("trace.bin", "copy");
	assert_number(report_of_run(), "time.traced_ns", 0);
	assert_number(report_of(only_file("trace.*.bin")), "time.traced_ns", 0);
}

Test(stored_samples, hold_no_secret_of_the_command)
{
	run_ok(COMMAND(.argv = LIST(RUN, "sh", "-c", "sleep 0.25 # hunter2", "--token=hunter2"),
		       .env = LIST("API_KEY=hunter2", "MKL_TOKEN=hunter2")));

	size_t size;
	const char *bytes = read_file("trace.bin", &size);

	cr_assert(memmem(bytes, size, "--token", strlen("--token")));
	cr_assert_null(memmem(bytes, size, "hunter2", strlen("hunter2")));
}

/* Samples a script and a library that lie in the home folder of quentin. */
static void run_in_home(void)
{
	require_perf_events();
	make_folder("quentin");
	run_ok(COMMAND(.argv = LIST("cp", program_path("libspin.so"), "quentin")));
	write_text("quentin/job.py",
		   "import ctypes, numpy, sys\n"
		   "ctypes.CDLL(sys.path[0] + '/libspin.so').spin_in_library(250)\n"
		   "numpy.ones((9, 9)) @ numpy.ones((9, 9))\n");
	run_ok(COMMAND(.argv = LIST(RUN, debian_python(), "quentin/job.py"),
		       .env = EXTENDED(reference_backend().env, "USER=quentin",
				       formatted("HOME=%s", scratch_path("quentin")))));
}

Test(stored_samples, are_redacted)
{
	run_in_home();
	assert_contains(read_file("report.json", NULL), "quentin/libspin.so");

	const char *json = output_of("report", "--redact", "--format", "json");

	assert_contains(json, "~/libspin.so");
	assert_contains(json, "~/job.py");
	assert_lacks(json, "quentin");
	assert_lacks(output_of("report", "--redact", "--all"), "quentin");
	assert_lacks(output_of("lines", "--redact"), "quentin");
}

Test(stored_samples, are_kept_by_reduce)
{
	run_in_home();
	run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "reduce", "-o", "small",
				    "trace.bin")));

	const cJSON *whole = report_of("trace.bin");
	const cJSON *reduced = report_of("small");

	cr_assert_gt(line_wall_ns(whole, "<module>", 2), 0);
	cr_assert_gt(sampled_ns(whole, "libspin.so", "spin_in_library"), 0);
	cr_assert(cJSON_Compare(json_at(whole, "time"), json_at(reduced, "time"), true));
	cr_assert(cJSON_Compare(json_at(whole, "lines"), json_at(reduced, "lines"), true));
}

/* The fixture is from `diag-analyze run -- python3 fit.py`. Line 7 solves a system of order 20
 * three times, line 14 multiplies integer matrices, and line 15 sleeps for 0.2 s. */
Test(stored_samples, format_3_fixture)
{
	const cJSON *report = report_of(source_path("tests/fixtures/v3/sampled.bin"));

	assert_json(
		json_at(report, "lines.0"),
		"{'file': '/srv/example/fit.py', 'line': 15, 'language': 'python', 'calls': 0}");
	assert_between(line_wall_ns(report, "<module>", 15), 170 * MS, 230 * MS, "the sleep");
	cr_assert_gt(line_wall_ns(report, "<module>", 14), 0);
	assert_json(json_at(report, "lines.3"), "{'line': 7, 'function': 'solve'}");
	assert_json(only_named(json_at(report, "lines.3.shapes"), "dgesv"),
		    "{'calls': 3, 'args': {'n': 20}}");
	/* As od(1) reads them at offset 248, and at 256 and 296. */
	assert_number(report, "time.cpu_ns", 226394053);
	assert_number(report, "time.cpu_wait_ns", 175488574 + 35644);
	assert_contains(json_string(report, "time.elsewhere.0.object"), "/_multiarray_umath.");
	cr_assert_gt(sampled_ns(report, "python3.11", "_PyEval_EvalFrameDefault"), 0);
}
