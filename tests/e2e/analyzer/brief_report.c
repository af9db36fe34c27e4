/* The default report, on NumPy scripts. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <string.h>

static const char *report_of(const char *script)
{
	write_text("fit.py", script);
	run_both(COMMAND(.argv = LIST(debian_python(), "fit.py"), .env = openblas_backend().env));
	return output_of("trace.bin");
}

/* Only a command to copy may be wider. */
static void assert_fits_one_screen(const char *report)
{
	cr_assert_leq(count_occurrences(report, "\n"), 45, "%s", report);
	for (const char *line = report; *line; line += strcspn(line, "\n") + 1) {
		const char *text = formatted("%.*s", (int)strcspn(line, "\n"), line);

		cr_assert(strlen(text) <= 100 || strstr(text, "diag-bench "), "%s", text);
	}
}

static void assert_in_order(const char *report, const char *const *parts)
{
	for (const char *rest = report; *parts; parts++) {
		rest = strstr(rest, *parts);
		cr_assert(rest, "\"%s\" is missing or out of order in:\n%s", *parts, report);
	}
}

Test(brief_report, answers_in_the_users_words)
{
	const char *report = report_of("import numpy as np\n"
				       "def train(x):\n"
				       "    return np.linalg.svd(x, full_matrices=False)\n"
				       "train(np.random.default_rng(0).random((600, 300)))\n"
				       "try:\n"
				       "    np.linalg.cholesky(-np.eye(4))\n"
				       "except np.linalg.LinAlgError:\n"
				       "    pass\n");

	assert_fits_one_screen(report);
	assert_in_order(report, LIST("python3 fit.py: ", "\nOpenBLAS 0.", " on 1 thread, ",
				     "\nWhere the time went\n", "BLAS and LAPACK, ", "not traced",
				     "\nYour lines\n", "fit.py:3 in train",
				     "return np.linalg.svd(x, full_matrices=False)\n", "dgesdd",
				     "SVD 600x300", "1 call", "GFLOP/s", "\nWhat to change\n  1. ",
				     "dpotrf", "fit.py:6", "\nInside the calls\n", "dgesdd",
				     "\nTo repeat the costliest calls\ndiag-bench dgesdd "));
	assert_lacks(report, "sdot");
	assert_contains(output_of("--all", "trace.bin"), "diag-bench dcopy");
	assert_json(analyze_json("report"), "{'time':{'elsewhere':null}}");
	assert_json(json_at(analyze_json("report"), "lines.0"),
		    "{'line':3,'function':'train','language':'python','wall_ns':null}");
}

Test(brief_report, numpys_own_calls_never_lead)
{
	const char *report = report_of("import numpy as np\n");

	assert_contains(report, "BLAS and LAPACK, 1 call\n");
	assert_lacks(report, "sdot");
	assert_contains(output_of("lines"), "sdot");

	/* Each solve comes with several copies, which together can take longer. */
	report = report_of("import numpy as np\n"
			   "np.linalg.solve(np.ones((2000, 1, 1)), np.ones((2000, 1, 40)))\n");
	assert_in_order(report, LIST("fit.py:2", "\n             dgesv "));
	assert_lacks(formatted("%.*s", (int)(strstr(report, "dgesv") - report), report), "dcopy");
	assert_contains(report, "calls\ndiag-bench dgesv ");
}

Test(brief_report, a_copy_that_takes_much_of_the_run_is_shown)
{
	const char *report = report_of("import numpy as np, scipy.linalg.blas as blas, time\n"
				       "a, b = np.ones(1000000), np.ones(1000000)\n"
				       "end = 2 * time.process_time()\n"
				       "while time.process_time() < end: blas.dcopy(a, b)\n");

	assert_in_order(report, LIST("fit.py:4", "copy of 1000000", "Inside the calls", "dcopy",
				     "diag-bench dcopy"));
}

Test(brief_report, a_deep_crash_is_cut_to_fit)
{
	struct builder *trace = new_trace(7);

	start_thread(trace, 7);
	for (uint64_t depth = 0; depth < 60; depth++)
		enter(trace, 10 + depth, depth % 2 ? DGETRF : DGESV, INTEGERS(2, 2));
	save_trace(trace, "trace.bin", 0);
	assert_fits_one_screen(output_of("trace.bin"));
	assert_contains(output_of("trace.bin"), "`diag-analyze check` has the rest");
}

/* The main thread calls before and after a worker's call, which may overlap the first. */
static double untraced_ns_with_worker_from(uint64_t start_ns)
{
	struct builder *trace = new_trace(7);

	start_thread(trace, 7);
	leaf(trace, 100000, 300000, DDOT, INTEGERS(1));
	leaf(trace, 700000, 900000, DDOT, INTEGERS(1));
	start_thread(trace, 8);
	leaf(trace, start_ns, start_ns + 300000, DDOT, INTEGERS(1));
	save_trace(trace, "trace.bin", 1000000);
	return json_number(analyze_json("report"), "time.untraced_ns");
}

Test(brief_report, threads_share_the_run_only_where_their_calls_overlap)
{
	cr_assert_float_eq(untraced_ns_with_worker_from(350000), 300000, 1);
	cr_assert_float_eq(untraced_ns_with_worker_from(200000), 400000, 200);
}

Test(brief_report, fits_however_much_there_is_to_say)
{
	const char *script = "import numpy as np, scipy.linalg as s\n"
			     "a = np.random.default_rng(0).random((90, 90))\n";

	for (int i = 0; i < 12; i++)
		script = formatted("%sdef a_function_with_a_long_name_%d():\n"
				   "    return np.linalg.eig(a), np.linalg.svd(a), %0200d\n"
				   "a_function_with_a_long_name_%d()\n",
				   script, i, 0, i);
	for (const char *const *type = LIST("s", "d", "c", "z"); *type; type++)
		script = formatted("%ss.lapack.%spotrf(-a); s.lapack.%sgetrf(0 * a)\n", script,
				   *type, *type);

	const char *report = report_of(script);

	assert_fits_one_screen(report);
	assert_in_order(report, LIST("Your lines", "What to change", " more; `diag-analyze check`",
				     "Inside the calls", "To repeat"));
	cr_assert_eq(count_occurrences(output_of("--top", "12", "trace.bin"), "np.linalg.eig"), 12);
}
