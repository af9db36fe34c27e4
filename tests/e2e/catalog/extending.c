/* A family and a BLAS that are added as catalog text alone, in a catalog of over 200 families. */
#include "support/analyzer.h"

static void trace_toy(const char *argument_or_null, const char *variable)
{
	const char *preload = program_path("extended-catalog/libdiagtrace.so");
	run_ok(COMMAND(.argv = LIST(program_path("toy-calls"), argument_or_null),
		       .env = LIST(formatted("LD_PRELOAD=%s", preload), variable)));
}

static char *view(const char *name, const char *format)
{
	const char *analyzer = program_path("extended-catalog/diag-analyze");
	return run(COMMAND(.argv = LIST(analyzer, name, "--format", format, "trace.bin"))).out;
}

Test(extending_the_catalog, a_new_family_is_traced_and_filtered_by_its_name)
{
	trace_toy(NULL, NULL);
	assert_call_list(parse_json_lines(view("calls", "json")),
			 LIST("dasum n=1", "toy_send code=0", "toy_send_f code=0",
			      "toy_plan size=8", "toy_count count=9 .result=9"));

	trace_toy(NULL, "DIAGTRACE_EXCLUDE=toy");
	assert_call_list(parse_json_lines(view("calls", "json")), LIST("dasum n=1"));
}

Test(extending_the_catalog, status_clauses_say_which_calls_failed)
{
	for (const char *const *mode = LIST("trace", "summary"); *mode; mode++) {
		trace_toy(NULL, formatted("DIAGTRACE_MODE=%s", *mode));
		assert_lacks(view("check", "json"), "error-status");

		trace_toy("fail", formatted("DIAGTRACE_MODE=%s", *mode));
		const char *findings = view("check", "json");
		cr_assert_eq(count_occurrences(findings, "error-status"), 4, "%s", findings);
		assert_contains(findings, "toy_send failed with status 3");
		assert_contains(findings, "toy_send failed with status 4");
		assert_contains(findings, "toy_send_f failed with status -5");
		assert_contains(findings, "toy_plan failed and returned NULL");
	}
}

Test(extending_the_catalog, a_new_blas_gives_its_version_and_its_thread_variable)
{
	trace_toy(NULL, "TOYBLAS_THREADS=5000");
	const cJSON *system = parse_json(view("sysinfo", "json"));
	assert_json(json_at(system, "libraries.0"), "{'version':'ToyBLAS 4.5.6','threads':5000}");
	assert_string(system, "threading.TOYBLAS_THREADS", "5000");
	forget_waits("trace.bin");
	assert_contains(view("check", "text"), "Set TOYBLAS_THREADS=");
}
