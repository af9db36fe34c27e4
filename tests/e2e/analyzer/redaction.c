/* --redact takes names out of the fields that hold them, and out of nothing else. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <stdio.h>
#include <string.h>

#define SYSTEM_LAPACK "/usr/lib/sample-linux-gnu/liblapack.so.3"

/* A run that dies in dgemm, of a user whose home and scratch folder have their name. */
static void save_run_of(const char *user, const char *host)
{
	static const char words[] = "./app\0--n\0"
				    "10\0--error\0n=3";
	struct builder *trace = new_trace(1);

	snprintf(trace->header.host, sizeof trace->header.host, "%s", host);
	define_fact(trace, "run", "argv", FACT_LIST, words, sizeof words);
	define_text_fact(trace, "run", "user", user);
	define_text_fact(trace, "run", "home", formatted("/users/%s", user));
	define_text_fact(trace, "run", "directory", formatted("/scratch/%s/job", user));
	define_text_fact(trace, "environment", "DIAGTRACE_EXCLUDE", "dgemm,error");
	define_text_fact(trace, "environment", "LD_LIBRARY_PATH",
			 formatted("/opt/x/lib:/users/%s/lib:/usr/lib", user));
	define_module(trace, 2, formatted("/users/%s/env/lib/libblas.so.3", user));
	define_module(trace, 3, SYSTEM_LAPACK);
	define_function(trace, FIRST_FREE_FUNCTION, "dgemm", 2, FIELDS({"n", FIELD_SIGNED}));
	define_function(trace, FIRST_FREE_FUNCTION + 1, "dgesv", 3, FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 1);
	leaf(trace, 10, 20, FIRST_FREE_FUNCTION + 1, INTEGERS(10));
	enter(trace, 30, FIRST_FREE_FUNCTION, INTEGERS(10));
	save_trace(trace, "trace.bin", 0);
}

static char *every_redacted_output(void)
{
	return run_script("for view in report check sysinfo; do for format in text json csv; do "
			  "\"$0\" $view --redact --format $format trace.bin; done; done; "
			  "\"$0\" export --redact --format html")
		.out;
}

/* If the output does not depend on the names, it neither leaks them nor is spoilt by them. */
Test(redaction, the_output_is_the_same_whatever_the_names)
{
	static const char *const names[][2] = {
		{"n", "calls"},	  {"error", "name"},	    {"dgemm", "total"},
		{"lib", "linux"}, {"CORP\\alice", "a.b.c"}, {"o'brien \"x\"", "10.0.0.1"},
		{"so", "3"},	  {"10", "process"},
	};

	save_run_of("zelda", "hyrule");

	const char *expected = every_redacted_output();

	assert_lacks(expected, "zelda");
	assert_lacks(expected, "hyrule");
	for (const char *const *part =
		     LIST("./app --n 10 --error n=3", "\"severity\":\"error\"", "/scratch/USER/job",
			  "diag-bench dgemm --n 10 --lib ~/env/lib/libblas.so.3", SYSTEM_LAPACK,
			  "/opt/x/lib:~/lib:/usr/lib", "dgemm,error", " on HOST, ");
	     *part; part++)
		assert_contains(expected, *part);
	for (size_t i = 0; i < COUNT(names); i++) {
		save_run_of(names[i][0], names[i][1]);
		cr_expect(strcmp(every_redacted_output(), expected) == 0, "%s on %s", names[i][0],
			  names[i][1]);
	}
}

Test(redaction, a_domain_user_has_folders_without_the_domain)
{
	struct builder *trace = new_trace(1);

	define_text_fact(trace, "run", "user", "CORP\\alice");
	define_text_fact(trace, "run", "directory", "/mnt/home/bob/alice-1/malice");
	define_region(trace, FIRST_FREE_FUNCTION, "region:load alice");
	start_thread(trace, 1);
	leaf(trace, 10, 20, FIRST_FREE_FUNCTION, WORDS(0));
	save_trace(trace, "trace.bin", 100);

	const char *report = output_of("report", "--redact", "--format", "json");

	assert_contains(report, "\"/mnt/USER/USER-1/malice\"");
	assert_contains(report, "region:load USER\"");
}

/* The analyzer must still open the trace and the program by their real paths. */
Test(redaction, files_in_a_home_are_still_read)
{
	struct outcome outcome = run_script(
		"mkdir zelda && cd zelda && cp \"$1\" app && export HOME=$(pwd -P) USER=zelda && "
		"DIAGTRACE_CAPTURE=dgesv \"$0\" run -- ~/app solve=2 die-inside >plain; "
		"\"$0\" bench trace.bin >~/lines; "
		"\"$0\" report --redact --all ~/trace.bin; \"$0\" --redact ~/lines");

	assert_contains(read_file("zelda/plain", NULL), "zelda");
	assert_lacks(outcome.out, "zelda");
	assert_contains(outcome.out, "Command  ~/app ");
	assert_contains(outcome.out, "inside_dgemv.c:");
	assert_contains(outcome.out, "Log      ~/lines\n");
	cr_assert_eq(count_occurrences(outcome.out, " --data ~/trace.dgesv.1.npz"), 2);
}

Test(redaction, of_this_machine)
{
	const cJSON *system =
		parse_json(run_script("HOME=/srv/zelda PYTHONPATH=/srv/zelda/py:/x \"$0\" sysinfo "
				      "--redact --format json")
				   .out);

	assert_string(system, "run.host", "HOST");
	assert_string(system, "environment.PYTHONPATH", "~/py:/x");
}
