/* What `diag-analyze run` learns from outside the program. */
#include "sampling_support.h"

#include <stdlib.h>
#include <string.h>

static void assert_sampled(const cJSON *report, const char *file, const char *symbol, double ms)
{
	assert_between(sampled_ns(report, file, symbol), ms / 2 * MS, 1.5 * ms * MS, file);
}

Test(samples, name_the_rest_by_library_and_symbol)
{
	require_perf_events();
	run_ok(COMMAND(.argv = LIST(RUN, BUSY, "spin=100", "in-call=200", "library=200")));

	const cJSON *report = report_of_run();

	assert_sampled(report, "libspin.so", NULL, 200);
	assert_sampled(report, "libspin.so", "spin_in_library", 200);
	assert_sampled(report, "busy", "spin_in_program", 100);
	/* The time inside the call is traced, and must not be counted twice. */
	assert_sampled(report, "busy", NULL, 100);
	cr_assert(cJSON_Compare(json_at(report, "time"), json_at(report_of("trace.bin"), "time"),
				true));
}

static double wall_ns_in(const char *file)
{
	const cJSON *object;

	cJSON_ArrayForEach(object, json_at(report_of_run(), "time.elsewhere"))
		if (strcmp(basename(json_string(object, "object")), file) == 0)
			return json_number(object, "wall_ns");
	return 0;
}

Test(samples, of_threads_take_no_wall_time_from_a_serial_phase)
{
	require_perf_events();
	struct outcome outcome = run_ok(COMMAND(.argv = LIST(RUN, BUSY, "pool=300", "spin=300")));

	assert_between(wall_ns_in("libspin.so"), 250 * MS, strtod(outcome.out, NULL) + 20 * MS,
		       "the pool");
	assert_between(wall_ns_in("busy"), 250 * MS, 450 * MS, "the serial phase");
}

static double sampled_blas_ns(const char *setting)
{
	run_ok(COMMAND(.argv = LIST(RUN, BUSY, "in-call=0", "dots=200"), .env = LIST(setting)));
	return sampled_ns(report_of_run(), basename(realpath(BLAS_FILE, NULL)), "ddot_");
}

Test(samples, name_the_blas_only_for_calls_that_were_left_out)
{
	require_perf_events();
	cr_assert_eq(sampled_blas_ns("DIAGTRACE_MODE=trace"), 0);
	cr_assert_eq(sampled_blas_ns("DIAGTRACE_MODE=summary"), 0);
	cr_assert_geq(sampled_blas_ns("DIAGTRACE_EXCLUDE=ddot"), 100 * MS);
}

Test(samples, follow_fork_and_exec)
{
	require_perf_events();
	run_ok(COMMAND(.argv = LIST(RUN, BUSY, "dot", "fork", "library=100", "exec", "spin=100")));
	assert_sampled(report_of_run(), "libspin.so", "spin_in_library", 100);
	assert_sampled(report_of_run(), "busy", "spin_in_program", 100);
}

Test(samples, a_cxx_name_is_cut_at_its_parameters)
{
	require_perf_events();
	assert_contains(analyze("run", "--", BUSY, "cxx=400").out,
			"mostly mesh::(anonymous namespace)::refine\n");
}

Test(samples, take_no_symbols_from_a_file_that_has_since_changed)
{
	require_perf_events();
	run_ok(COMMAND(.argv = LIST("cp", BUSY, program_path("libspin.so"), ".")));
	run_ok(COMMAND(.argv = LIST(RUN, "sh", "-c", "./busy spin=100; sleep 0.1; touch busy")));
	assert_sampled(report_of_run(), "busy", NULL, 100);
	cr_assert_eq(sampled_ns(report_of_run(), "busy", "spin_in_program"), 0);
}

Test(samples, give_a_report_to_a_program_with_no_calls)
{
	require_perf_events();

	struct outcome outcome = analyze("run", "--", BUSY, "library=250");

	cr_assert_eq(outcome.status, 0);
	assert_contains(outcome.out, "libspin.so");
	assert_sampled(report_of("trace.bin"), "libspin.so", "spin_in_library", 250);
	assert_between(json_number(report_of("trace.bin"), "time.cpu_ns"), 245 * MS, 400 * MS,
		       "cpu_ns");
}

static void check_without_perf(const char *filter)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = EXTENDED(confined(filter), build_path("diag-analyze"), "run",
						"--", BUSY, "dot", "spin=200")));
	const cJSON *report = report_of("trace.bin");

	cr_assert_str_empty(outcome.err);
	cr_assert_eq(count_occurrences(outcome.out, "perf_event_paranoid"), 1, "%s", outcome.out);
	assert_json(json_at(report, "time"), "{'elsewhere': null}");
	cr_assert_geq(json_number(report, "time.cpu_ns"), 190 * MS);
	cr_assert_geq(json_number(report, "time.untraced_ns"), 190 * MS);
}

Test(samples, one_line_says_how_to_allow_perf)
{
	check_without_perf("refuse-perf");
}

Test(samples, a_filter_that_kills_for_perf_is_only_a_refusal)
{
	check_without_perf("kill-perf");
}

/* On a busy machine the samples are few, so this asks only that they land on the right lines. */
static void check_lines(const char *const *launcher, const char *python)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = EXTENDED(launcher, RUN, python,
						script_path("sampling", "timed_lines.py"))));
	const cJSON *timed = parse_json_lines(outcome.out);
	const cJSON *report = report_of_run();
	const cJSON *line;

	cr_assert_eq(cJSON_GetArraySize(timed), 3);
	cJSON_ArrayForEach(line, timed) {
		const char *function = json_string(line, "function");

		assert_between(line_wall_ns(report, function, (int)json_number(line, "line")),
			       json_number(line, "wall_ns") / 8,
			       json_number(report, "time.wall_ns"), function);
	}
	cr_assert_lt(line_wall_ns(report, "idle", 0), line_wall_ns(report, "sleep", 0) / 2);
}

Test(samples, time_python_lines_without_perf)
{
	check_lines(confined("refuse-perf"), debian_python());
}

#define PYTHON_TEST(name, version) \
	Test(samples, time_lines_of_python_##name) \
	{ \
		check_lines(NULL, require_cached("python-" version "/bin/python", "extra")); \
	}

PYTHON_TEST(3_9, "3.9")
PYTHON_TEST(3_10, "3.10")
PYTHON_TEST(3_12, "3.12")
PYTHON_TEST(3_13, "3.13")
PYTHON_TEST(3_13t, "3.13t")
PYTHON_TEST(3_14, "3.14")
PYTHON_TEST(3_14t, "3.14t")

Test(samples, time_a_numpy_line_that_reaches_no_blas)
{
	run_ok(COMMAND(.argv = LIST(RUN, debian_python(),
				    script_path("sampling", "untraced_numpy.py")),
		       .env = reference_backend().env));
	cr_assert_geq(line_wall_ns(report_of_run(), "<module>", 11), 100 * MS);
}

static void check_no_lines(const char *const *launcher, const char *python, const char *reason)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = EXTENDED(launcher, build_path("diag-analyze"), "run", "--",
						python, "-c", "import time; time.sleep(0.4)")));

	assert_contains(outcome.out, reason);
	cr_assert_eq(line_wall_ns(report_of("trace.bin"), "<module>", 0), 0);
}

Test(samples, say_when_the_program_may_not_be_read)
{
	check_no_lines(confined("refuse-reading"), debian_python(), "forbids reading");
}

Test(samples, say_when_the_python_is_unknown)
{
	check_no_lines(NULL, require_cached("python-3.8/bin/python", "extra"),
		       "cannot read this release");
}
