/* Failures that come from the data: their cause, and the commands that reproduce them. */
#include "support/analyzer.h"
#include "support/replays.h"

#include <string.h>

#define LEAST_SQUARES(value) \
	"a = np.vander(np.arange(17.), 4); a[5, 2] = " value "\n" \
	"np.linalg.lstsq(a, np.ones(17), rcond=None)\n"

/* Leaves out `mostly-untraced`, which importing NumPy earns on a loaded machine. */
static const cJSON *findings_with_status(int status)
{
	struct outcome outcome = analyze("check", "--format", "json");

	cr_assert_eq(outcome.status, status, "%s%s", outcome.out, outcome.err);
	cJSON *findings = cJSON_CreateArray();
	const cJSON *each;

	cJSON_ArrayForEach(each, json_at(parse_json(outcome.out), "findings"))
		if (strcmp(json_string(each, "kind"), "mostly-untraced") != 0)
			cJSON_AddItemToArray(findings, cJSON_Duplicate(each, true));
	return findings;
}

/* Gives the report. The script's own text starts at line 2. */
static const char *run_python(const char *script)
{
	write_text("fit.py", formatted("import numpy as np\n%s", script));
	return run_script(formatted("\"$0\" run -- %s fit.py", debian_python())).out;
}

/* Runs the command as the report prints it, and gives the finding of that second run. */
static const cJSON *follow_fix(const char *report, int status)
{
	const char *start = strstr(report, "diag-analyze run --");
	cr_assert_not_null(start, "%s", report);
	start += strlen("diag-analyze");
	run_script(formatted("\"$0\"%.*s", (int)strcspn(start, "\n"), start));
	return json_at(findings_with_status(status), "0");
}

static const char *repeat(const cJSON *finding)
{
	return run_line(json_string(finding, "command")).out;
}

Test(nan_findings, a_failure_names_the_nan_and_its_fix_finds_and_reproduces_it)
{
	const char *report = run_python(LEAST_SQUARES("np.nan"));
	const cJSON *findings = findings_with_status(0);

	assert_json(findings, "[{'kind':'error-status','name':'dgelsd','source':{'line':3}}]");
	assert_contains(json_string(findings, "0.message"), "the cause is a NaN");
	assert_contains(repeat(json_at(findings, "0")), "info=0");

	const cJSON *finding = follow_fix(report, 0);
	assert_json(findings_with_status(0), "[{'name':'dgelsd','nan':{'row':5,'column':2}}]");
	assert_contains(json_string(finding, "message"), "row 5, column 2 of 17x4");
	assert_contains(repeat(finding), "info=3");
}

Test(nan_findings, an_inf_is_named_only_if_a_call_fails)
{
	run_python(LEAST_SQUARES("np.inf"));
	assert_contains(analyze("check").out, "the cause is an Inf");
	run_python("x = np.full(9, np.inf); x @ x\n");
	assert_json(findings_with_status(0), "[]");
}

Test(nan_findings, missing_values_are_one_warning)
{
	const char *report = run_python("x = np.ones(9); x[4] = np.nan\n"
					"for i in range(5): x @ x\n"
					"(x + 1) @ x\n");

	assert_json(findings_with_status(0), "[{'kind':'nan-scalar','severity':'warning',"
					     "'name':'cblas_ddot','count':6,'source':{'line':3}}]");
	const cJSON *finding = follow_fix(report, 0);
	assert_json(finding, "{'kind':'nan-input','nan':{'index':4}}");
	assert_contains(repeat(finding), "result=nan");

	run_python("np.linalg.qr(np.full((4, 4), np.nan))\n");
	assert_json(findings_with_status(0), "[{'kind':'nan-scalar','name':'dgeqrf'}]");
}

Test(nan_findings, lapacks_probes_and_unused_scalars_give_nothing)
{
	const char *script =
		"import ctypes as c, numpy as np, scipy.linalg as s\n"
		"a = np.eye(9) + 1; s.eigh(a); s.svd(a); s.lstsq(a, a)\n"
		"lapacke = c.CDLL('liblapacke.so.3'); lapacke.LAPACKE_set_nancheck(0)\n"
		"a, w, z, places = [(c.c_double*4)(2, 1, 1, 2) for i in range(4)]\n"
		"nan = c.c_double(np.nan)\n"
		"assert 0 == lapacke.LAPACKE_dsyevr(102, *b'VAU', 2, a, 2, nan, nan, 0, 0,"
		" c.c_double(0), c.byref(c.c_int()), w, z, 2, places)";

	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		       .env = EXTENDED(reference_backend().env,
				       "DIAGTRACE_INCLUDE=lapack,ieeeck,disnan,dlaisnan")));
	cr_assert_gt(profiled_calls("trace.bin", "ieeeck"), 0);
	assert_lacks(analyze("check").out, "NaN");
}

Test(nan_findings, an_indefinite_matrix_is_reproduced_once_it_is_captured)
{
	const char *report = run_python("np.linalg.cholesky(np.diag([1., 2, -3, 4]))\n");

	assert_lacks(report, "NaN");
	assert_contains(repeat(json_at(findings_with_status(0), "0")), "info=0");
	assert_contains(repeat(follow_fix(report, 0)), "info=3");
}

Test(nan_findings, a_nan_in_the_right_hand_side_is_not_blamed_for_a_singular_matrix)
{
	const char *script = "import numpy as np; np.linalg.solve(np.ones((2, 2)), [1, np.nan])";

	run(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		    .env = LIST("DIAGTRACE_CHECK=nan")));
	cr_assert_eq(cJSON_GetArraySize(findings_with_status(0)), 2);
	assert_lacks(analyze("check").out, "the cause is");
}

/* The reference LAPACK stops the program inside dlascl. */
Test(nan_findings, a_nan_that_an_inner_routine_rejects_is_blamed_on_the_programs_call)
{
	const char *script =
		"import ctypes as c\n"
		"lapacke = c.CDLL('liblapacke.so.3'); lapacke.LAPACKE_set_nancheck(0)\n"
		"a, b, s = [(c.c_double*9)(4, 1, 2, 1, 5, 1, 3, 1, 6) for i in 'abs']\n"
		"a[4] = float('nan')\n"
		"lapacke.LAPACKE_dgelsd(102, 3, 3, 1, a, 3, b, 3, s, c.c_double(-1),"
		" c.byref(c.c_int()))";

	run(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		    .env = reference_backend().env));
	const cJSON *finding = json_at(findings_with_status(1), "0");
	assert_json(finding, "{'kind':'error-status','name':'LAPACKE_dgelsd'}");
	assert_contains(json_string(finding, "message"), "the cause is a NaN");
	cr_assert_eq(count_occurrences(analyze("check").out, "[error-status]"), 1);
	assert_lacks(analyze("check").out, "[unfinished-call]");
}

Test(nan_findings, a_crash_says_how_to_capture_its_call)
{
	const char *report = run_python("import ctypes as c\n"
					"x = np.ones(3); x @ x\n"
					"c.CDLL('libblas.so.3').cblas_ddot(3, 8, 1, 8, 1)\n");

	assert_contains(report, "--capture cblas_ddot@");
	assert_contains(json_string(follow_fix(report, 1), "command"), " --data ");
}

Test(nan_findings, the_options_of_run_reach_the_program)
{
	const char *script = "\"$0\" run --check nan --gpu-time --capture errors --capture dgemm@2 "
			     "-- printenv DIAGTRACE_CHECK DIAGTRACE_GPU_TIME DIAGTRACE_CAPTURE";

	assert_contains(run_script(script).out, "nan\n1\nerrors,dgemm@2\n");
	assert_refused(analyze("run", "--check", "nun", "--", "true"), "expected nan");
}
