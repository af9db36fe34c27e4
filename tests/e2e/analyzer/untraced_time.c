/* What is said of the time and the calls that a trace does not have. */
#include "support/analyzer.h"
#include "support/installed.h"

#define SECOND UINT64_C(1000000000)

/* All start at one moment. Each thread makes one call. */
static void save_run(uint32_t pid, unsigned threads, uint64_t call_ns, uint64_t wall_ns)
{
	struct builder *trace = new_trace(pid);

	trace->header.start_unix_ns = SECOND;
	for (unsigned i = 0; i < threads; i++) {
		start_thread(trace, pid + i);
		leaf(trace, i * call_ns, (i + 1) * call_ns, DDOT, INTEGERS(2));
	}
	save_trace(trace, formatted("trace.%u.bin", pid), wall_ns);
}

static const char *findings_text(void)
{
	return analyze("check", ".").out;
}

Test(untraced_time, a_brief_call_in_a_long_run_is_not_most_of_it)
{
	save_run(1, 1, SECOND / 10, 10 * SECOND);
	assert_json(analyze_json("check", "."),
		    "{'findings':[{'kind':'mostly-untraced','severity':'note','cost_ns':9.9e9}]}");

	const char *report = output_of("--all", ".");

	assert_contains(output_of("."), "9.90s  99%  not traced\n");
	assert_contains(report, "at least 9.90s of the 10.0s run (99%) went outside");
	assert_contains(report, "   % run  function\n         1     100ms         -    1.0%  ddot");
	assert_lacks(report, "loaded but");
}

Test(untraced_time, a_busy_run_and_a_short_one_get_no_finding)
{
	save_run(1, 1, 6 * SECOND, 10 * SECOND);
	cr_assert_str_eq(findings_text(), "No findings.\n");
	save_run(1, 1, 1000, SECOND / 4);
	cr_assert_str_eq(findings_text(), "No findings.\n");
}

Test(untraced_time, threads_may_have_taken_turns)
{
	save_run(1, 3, 3 * SECOND, 10 * SECOND);
	cr_assert_str_eq(findings_text(), "No findings.\n");
	save_run(1, 3, SECOND, 10 * SECOND);
	assert_contains(findings_text(), "at least 7.00s of the 10.0s run");
}

Test(untraced_time, many_processes_are_each_held_against_their_own_time)
{
	for (uint32_t pid = 1; pid <= 8; pid++)
		save_run(pid, 1, 2 * SECOND, 10 * SECOND);
	assert_contains(findings_text(), "each of the 8 processes spent most of its time outside "
					 "the traced calls, at least 64.0s of their 80.0s in all");
	save_run(8, 1, 9 * SECOND, 10 * SECOND);
	cr_assert_str_eq(findings_text(), "No findings.\n");
}

Test(untraced_time, the_time_between_two_processes_is_not_theirs)
{
	struct builder *later = new_trace(3600);

	start_thread(later, 1);
	leaf(later, 0, SECOND, DDOT, INTEGERS(2));
	save_trace(later, "trace.bin", SECOND);
	save_run(1, 1, SECOND, SECOND);
	cr_assert_str_eq(findings_text(), "No findings.\n");
}

Test(untraced_time, a_call_that_was_killed_may_have_taken_any_time)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	enter(trace, 5 * SECOND, DDOT, INTEGERS(2));
	save_trace(trace, "trace.bin", 0);
	assert_contains(findings_text(), "[unfinished-call]");
	assert_lacks(findings_text(), "mostly-untraced");
}

static const char *findings_after_a_sleep(const char *setting)
{
	run_ok(COMMAND(.argv = steps("process", "dot=1 sleep-ms=600"), .env = LIST(setting),
		       .traced = true));
	return analyze("check", "trace.bin").out;
}

Test(untraced_time, only_a_filter_that_leaves_something_out_explains_it)
{
	assert_contains(findings_after_a_sleep("DIAGTRACE_EXCLUDE=cublas"), "[mostly-untraced]");
	assert_contains(findings_after_a_sleep("DIAGTRACE_MODE=summary"), "[mostly-untraced]");
	assert_lacks(findings_after_a_sleep("DIAGTRACE_EXCLUDE=dgemm"), "mostly-untraced");
}

static const char *findings_of_python(const char *before_the_sleep)
{
	const char *script = formatted("import time\n"
				       "from ctypes import *\n"
				       "n, x = byref(c_int(1)), byref(c_double(1))\n"
				       "CDLL('" BLAS_FILE "').ddot_(n, x, n, x, n)\n"
				       "%s\n"
				       "time.sleep(0.6)",
				       before_the_sleep);

	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true));
	return analyze("check", "trace.bin").out;
}

Test(untraced_time, a_pause_explains_it)
{
	assert_lacks(findings_of_python("CDLL(None).diagtrace_pause()"), "mostly-untraced");
}

Test(untraced_time, the_libraries_that_are_loaded_and_not_traced_are_named)
{
	const char *findings = findings_of_python("import scipy.fft, scipy.sparse.linalg");
	const char *names = rest_of_line(findings, "; loaded but not traced: ");

	assert_contains(names, "pocketfft, SciPy's SuperLU");
	assert_lacks(names, "SLEPc");
}

Test(untraced_time, a_device_may_have_been_working)
{
	struct builder *trace = new_trace(1);

	define_function(trace, FIRST_FREE_FUNCTION, "cuLaunchKernel", SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 1);
	leaf(trace, 0, 5000, FIRST_FREE_FUNCTION, INTEGERS(1));
	save_trace(trace, "trace.bin", 10 * SECOND);
	cr_assert_str_eq(findings_text(), "No findings.\n");
}

static const char *report_of_openblas(const char *setting)
{
	run_ok(COMMAND(.argv = steps("faults", "heavy"),
		       .env = EXTENDED(openblas_backend().env, setting), .traced = true));
	return analyze("report", "trace.bin").out;
}

Test(untraced_time, a_setting_that_leaves_nothing_out_is_no_filter)
{
	assert_contains(report_of_openblas("DIAGTRACE_LEVELS=1"), "Filters");
	assert_lacks(report_of_openblas("DIAGTRACE_LEVELS=all"), "Filters");
	assert_lacks(report_of_openblas("DIAGTRACE_START=recording"), "Filters");
}
