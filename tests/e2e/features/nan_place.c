/* The row and column of a NaN that DIAGTRACE_CHECK=nan found. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <string.h>

#define MOST_CALLS 400

static void assert_places(const char *library, const char *kind)
{
	char *lines = run_ok(COMMAND(.argv = LIST(debian_python(),
						  script_path("features", "placed_nans.py"),
						  library, kind),
				     .traced = true,
				     .env = LIST("DIAGTRACE_CHECK=nan", "DIAGTRACE_LEVELS=1",
						 "MKL_THREADING_LAYER=SEQUENTIAL")))
			      .out;
	const char *patterns[MOST_CALLS + 1] = {0};
	size_t count = 0;
	for (char *line; count < MOST_CALLS && (line = strsep(&lines, "\n")) && *line;)
		patterns[count++] = line;
	cr_assert_gt(count, 0);
	assert_call_list(read_calls("trace.bin"), patterns);
}

Test(nan_place, is_right_for_each_layout_and_storage)
{
	assert_places(NETLIB_BLAS, "single");
}

Test(nan_place, names_the_member_of_a_batch)
{
	assert_places(MKL_FILE("libmkl_rt.so"), "batches");
}

/* The band array of a row-major LAPACKE call has a diagonal in each row. */
Test(nan_place, is_right_for_a_band_in_lapacke)
{
	const char *script = "import ctypes as c\n"
			     "ab = (c.c_double*12)(*[4]*12)\n"
			     "ab[4 + 2] = float('nan')\n"
			     "c.CDLL('liblapacke.so.3').LAPACKE_dpbtrf(101, ord('L'), 4, 2, ab, 4)";

	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		       .env = LIST("DIAGTRACE_CHECK=nan")));
	assert_calls(read_own_calls("trace.bin"),
		     "LAPACKE_dpbtrf .nan.row=3 .nan.column=2 .nan.layout=row-major");
}

Test(nan_place, counts_from_one_for_r)
{
	run_ok(COMMAND(.argv = LIST(RSCRIPT, "-e", "a <- diag(4); a[3,2] <- NaN; try(solve(a))"),
		       .traced = true, .env = LIST("DIAGTRACE_CHECK=nan")));
	assert_contains(analyze("check").out,
			"at row 3, column 2 of 4x4 (column-major as passed, counting from 1)");
}

Test(nan_place, a_summary_keeps_the_first_place)
{
	const char *script = "import numpy as np\n"
			     "for i in range(2, 50):\n"
			     "    x = np.ones(50); x[i] = np.nan; x @ x";

	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script), .traced = true,
		       .env = LIST("DIAGTRACE_CHECK=nan", "DIAGTRACE_MODE=summary")));
	output_of("reduce", "-o", "reduced.bin", "trace.bin");
	const char *expected = "[{'kind':'nan-input','count':48,'nan':{'index':2,'length':50}}]";
	assert_json(json_at(analyze_json("check", "trace.bin"), "findings"), expected);
	assert_json(json_at(analyze_json("check", "reduced.bin"), "findings"), expected);
}
