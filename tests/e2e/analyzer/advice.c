/* Which advice is given and in what order, on set figures. */
#include "support/analyzer.h"
#include "support/installed.h"

#define MS UINT64_C(1000000)
#define PROGRAM_MODULE 2
#define REFERENCE_MODULE 3
#define DASUM FIRST_FREE_FUNCTION
#define DSYRK (FIRST_FREE_FUNCTION + 1)

struct figures {
	const char *caller; /* the file that makes the calls */
	uint64_t tiny_ms;
	uint64_t reference_ms;
	uint64_t run_ms;
	bool fails;
};

static void save_figures(uint32_t pid, struct figures figures)
{
	struct builder *trace = new_trace(pid);

	trace->header.start_unix_ns = MS;
	define_module(trace, PROGRAM_MODULE, figures.caller ? figures.caller : "/home/me/app");
	define_module(trace, REFERENCE_MODULE, "/usr/lib/blas/libblas.so.3");
	define_function(trace, DASUM, "dasum", SAMPLE_LIBRARY, FIELDS({"n", FIELD_SIGNED}));
	define_function(trace, DSYRK, "dsyrk", REFERENCE_MODULE,
			FIELDS({"n", FIELD_SIGNED}, {"k", FIELD_SIGNED}));
	trace->site_module = PROGRAM_MODULE;
	start_thread(trace, pid);
	uint64_t now = 0;
	for (; now < figures.tiny_ms * MS; now += 1000)
		leaf(trace, now, now + 1000, DASUM, INTEGERS(2));
	if (figures.reference_ms) {
		enter(trace, now, DGESV, INTEGERS(900, 1));
		leaf(trace, now, now + figures.reference_ms * MS, DSYRK, INTEGERS(900, 900));
		now += figures.reference_ms * MS;
		leave(trace, now);
	}
	if (figures.fails) {
		enter(trace, now, DGETRF, INTEGERS(-1, 2));
		leave_with_info(trace, now + 5000, -1);
	}
	save_trace(trace, formatted("trace.%u.bin", pid), figures.run_ms * MS);
}

static const cJSON *findings(void)
{
	return json_at(parse_json(analyze("check", "--format", "json", ".").out), "findings");
}

Test(advice, errors_come_first_and_then_advice_by_the_time_at_stake)
{
	save_figures(1, (struct figures){
				.tiny_ms = 20, .reference_ms = 30, .run_ms = 99, .fails = true});
	assert_json(findings(), "[{'kind':'error-status'},"
				"{'kind':'reference-blas','cost_ns':30000000},"
				"{'kind':'tiny-calls','cost_ns':20000000,'name':'dasum'}]");
	save_figures(1, (struct figures){.tiny_ms = 20, .reference_ms = 10, .run_ms = 99});
	assert_json(findings(), "[{'kind':'tiny-calls'},{'kind':'reference-blas'}]");
}

Test(advice, under_two_percent_of_the_run_is_no_finding)
{
	save_figures(1, (struct figures){.reference_ms = 9, .run_ms = 449});
	assert_json(findings(), "[{'kind':'reference-blas'}]");
	save_figures(1, (struct figures){.reference_ms = 9, .run_ms = 451});
	assert_json(findings(), "[]");
}

Test(advice, many_processes_give_one_finding_with_the_largest_cost)
{
	for (uint32_t pid = 1; pid <= 3; pid++)
		save_figures(pid, (struct figures){.tiny_ms = pid == 2 ? 30 : 20, .run_ms = 99});
	assert_json(findings(), "[{'kind':'tiny-calls','count':3,'pid':2,'cost_ns':30000000}]");
}

Test(advice, tiny_calls_that_the_user_did_not_write_get_none)
{
	for (const char *const *caller = LIST("/usr/bin/solver", "/opt/lib/libcholmod.so.5");
	     *caller; caller++) {
		save_figures(1, (struct figures){*caller, .tiny_ms = 20, .run_ms = 99});
		assert_json(findings(), "[]");
	}
}

Test(advice, does_not_depend_on_the_levels_shown)
{
	save_figures(1, (struct figures){.reference_ms = 30, .run_ms = 99});
	assert_json(json_at(analyze_json("report", "--levels", "1", "."), "findings"),
		    "[{'kind':'reference-blas'}]");
}

static const cJSON *with_runtimes(const char *list, size_t length)
{
	struct builder *trace = new_trace(1);

	define_fact(trace, "threading", "openmp_runtimes", FACT_LIST, list, length);
	save_trace(trace, "trace.bin", MS);
	return findings();
}

Test(advice, copies_of_libgomp_are_not_two_runtimes)
{
	static const char copies[] = "/a/libgomp.so.1\0/b/libgomp-a34b3233.so.1";
	static const char rivals[] = "/a/libgomp.so.1\0/b/libgomp-a34b3233.so.1\0/c/libomp.so.5";

	assert_json(with_runtimes(copies, sizeof copies), "[]");
	assert_contains(json_string(with_runtimes(rivals, sizeof rivals), "0.message"),
			"/a/libgomp.so.1 and /c/libomp.so.5");
}

static const char *fix_after_running(const char *argument)
{
	write_text("job.sh", formatted("'%s' heavy\n", program_path("faults")));
	run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "run", "--", "sh", "job.sh",
				    argument),
		       .env = reference_backend().env));
	return json_string(analyze_json("check"), "findings.0.fix");
}

Test(advice, repeats_the_command_that_run_started_unless_part_of_it_is_hidden)
{
	assert_contains(fix_after_running("7"), "tune --lib LIBRARY -- sh job.sh 7");
	assert_contains(fix_after_running("--token=swordfish"), "tune --lib LIBRARY -- COMMAND");
	cr_assert_neq(run(COMMAND(.argv = LIST("grep", "-r", "swordfish", "."))).status, 0);
}
