/* Real interpreters that load the tracer half-way through, against the same run with it preloaded.
 */
#include "support/installed.h"
#include "support/subjects.h"

static const char *described_calls(const char *const *argv, bool is_preloaded)
{
	const char *trace = is_preloaded ? "preloaded.bin" : "late.bin";
	struct outcome outcome =
		run_ok(COMMAND(.argv = EXTENDED(argv, platform_tracer()), .traced = is_preloaded,
			       .timeout_s = 180,
			       .env = LIST("DIAGTRACE_START=paused", "DIAGTRACE_DETAIL=all",
					   "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
					   formatted("DIAGTRACE_OUTPUT=%s", trace))));
	const cJSON *calls = read_calls(trace);
	const cJSON *call;
	const char *text = "";

	cr_assert_str_empty(outcome.err);
	cJSON_ArrayForEach(call, calls)
		if (json_number(call, "depth") == 0)
			text = formatted("%s%s %s\n", text, json_string(call, "name"),
					 cJSON_PrintUnformatted(json_at(call, "source")));
	return formatted("%s%d calls", text, cJSON_GetArraySize(calls));
}

static void assert_same_as_preloaded(const char *const *argv)
{
	const char *late = described_calls(argv, false);

	assert_contains(late, "dgemm {");
	assert_contains(late, "\"function\":\"work\"");
	cr_assert_str_eq(late, described_calls(argv, true));
}

Test(late_interpreters, pypi_numpy_and_scipy)
{
	assert_same_as_preloaded(
		LIST(require_cached("venv/bin/python", "test"), script_path("late", "midway.py")));
}

Test(late_interpreters, mkl_and_pytorch)
{
	assert_same_as_preloaded(
		LIST(require_cached("mkl/bin/python", "extra"), script_path("late", "midway.py")));
}

Test(late_interpreters, r)
{
	assert_same_as_preloaded(LIST(RSCRIPT, script_path("late", "midway.R")));
}

Test(late_interpreters, julia)
{
	assert_same_as_preloaded(LIST(require_cached("julia/bin/julia", "extra"),
				      "--startup-file=no", script_path("late", "midway.jl")));
}

Test(late_interpreters, an_interpreter_that_is_opened_closed_and_opened_again)
{
	const char *python = require_cached("python-3.9/lib/libpython3.9.so", "extra");
	const char *words =
		formatted("open=" BLAS_FILE " dot=100 dot=100 python=%s dot=100 python=%s dot=100",
			  python, python);

	write_text("script.py", "import builtins\n\nbuiltins.dot(3)\nbuiltins.dot(4)\n");
	expect_output(COMMAND(.argv = steps("running", words)), "unloaded\nunloaded\n");

	const cJSON *calls = read_calls("trace.bin");

	assert_count(calls, "ddot n=3 .source.line=3 .source.language=python", 2);
	assert_count(calls, "ddot n=4 .source.line=4 .source.language=python", 2);
	assert_count(calls, "ddot n=100 .source=null", 6);
}
