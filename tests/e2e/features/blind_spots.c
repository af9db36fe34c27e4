/* A BLAS that cannot be traced still works, and the tracer says that it saw nothing of it. */
#include "support/installed.h"
#include "support/subjects.h"

#include <signal.h>

static void expect_blind_spot(const char *program, const char *words, const char *output,
			      const char *subject, const char *cause)
{
	struct outcome outcome = run_both_with_messages(COMMAND(.argv = steps(program, words)));

	cr_assert_eq(outcome.status, 0);
	cr_assert_str_eq(outcome.out, output);
	assert_one_warning(outcome, subject);
	assert_contains(outcome.err, cause);
}

Test(blind_spots, static_blas)
{
	expect_blind_spot("dot-static-blas", "dot=3", "3\n", "dot-static-blas", "statically");
	cr_assert_str_eq(list_folder("."), "");
}

Test(blind_spots, static_fftw)
{
	assert_one_warning(
		run_both_with_messages(
			COMMAND(.argv = LIST(program_path("fft-plans-static"), "common"))),
		"DIAGTRACE_PATCH=1");
}

Test(blind_spots, dlmopen_namespace)
{
	expect_blind_spot("loader",
			  "open=" BESIDE "libblas-one.so dot=ddot_ dlmopen=" BLAS_FILE " dot=ddot_",
			  "1\n14\n", "libblas.so.3", "dlmopen");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-one");
}

Test(blind_spots, library_without_start_files)
{
	expect_blind_spot("loader",
			  "open=" BLAS_FILE " dot=ddot_ open=" BESIDE
			  "libblas-no-init.so dot=ddot_",
			  "14\n6\n", "libblas-no-init.so", "-nostartfiles");
	assert_calls(read_calls("trace.bin"), "ddot" BLAS);
}

Test(blind_spots, library_without_start_files_is_found_at_the_next_load)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libblas-no-init.so open=" BESIDE
				 "libblas-one.so use=0 dot=ddot_",
				 "6\n"),
		     "ddot @libblas-no-init");
}

Test(blind_spots, namespace_without_a_blas_is_no_concern)
{
	assert_calls(
		trace_steps("loader", "dlmopen=libm.so.6 open=" BLAS_FILE " dot=ddot_", "14\n"),
		"ddot" BLAS);
}

Test(blind_spots, static_blas_in_a_stripped_program)
{
	expect_blind_spot("dot-static-stripped", "dot=3", "3\n", "dot-static-stripped",
			  "statically");
}

Test(blind_spots, static_blas_hidden_in_a_shared_object)
{
	for (const char *const *file = LIST("plugin-static.so", "plugin-static-silent.so",
					    "plugin-static-stripped.so");
	     *file; file++)
		expect_blind_spot("loader", formatted("open=" BESIDE "%s", *file), "", *file,
				  "statically");
}

Test(blind_spots, each_static_blas_is_noted_before_a_kill)
{
	struct outcome outcome =
		run(COMMAND(.argv = steps("loader",
					  "open=" BESIDE "plugin-static.so open=" BLAS_FILE
					  " dot=ddot_ open=" BESIDE "plugin-static-stripped.so "
					  "'shell=kill -KILL $PPID'"),
			    .traced = true));

	cr_assert_eq(outcome.status, -SIGKILL);

	const cJSON *findings = json_at(analyze_json("check", "trace.bin"), "findings");

	assert_json(findings, "[{'kind':'blind-spot'},{'kind':'blind-spot'}]");
	assert_contains(json_string(findings, "0.message"), "/plugin-static-stripped.so has ");
	assert_contains(json_string(findings, "1.message"), "/plugin-static.so has ");
}

/* These modules have a hidden stub with the name of each routine that they import. */
Test(blind_spots, the_wrappers_in_scipys_wheel_are_no_blas)
{
	run_both(COMMAND(.argv = LIST(require_cached("venv/bin/python", "test"), "-c",
				      "import scipy.linalg, scipy.optimize, scipy.integrate")));
	assert_lacks(analyze("check", "trace.bin").out, "blind-spot");
}
