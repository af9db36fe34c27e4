/* Which lines `diff` takes for the same, in runs of a script that was edited between them. */
#include <stdlib.h>
#include <string.h>

#include "../export/script_runs.h"

static const char *number_on(const cJSON *row, const char *side)
{
	return cJSON_IsNull(json_at(row, side))
		       ? ""
		       : formatted("%.0f", json_number(row, formatted("%s.line", side)));
}

/* Each pair is the line's number in A, a dash and its number in B. */
static const char *pairs(void)
{
	const char *each[16];
	const char *text = "";
	size_t count = 0;
	const cJSON *rows = json_at(analyze_json("diff", "a", "b"), "lines");
	const cJSON *row;

	cJSON_ArrayForEach(row, rows)
		each[count++] = formatted("%s-%s", number_on(row, "a"), number_on(row, "b"));
	qsort((void *)each, count, sizeof *each, by_text);
	for (size_t i = 0; i < count; i++)
		text = formatted("%s%s%s", text, i ? " " : "", each[i]);
	return text;
}

#define CALL(line, call, n) \
	{ \
		"fit.py", line, "f", call, n, 1000, 1000 \
	}
#define SAMPLED(line, ns) \
	{ \
		"fit.py", line, "f", .wall_ns = (ns) \
	}

Test(diff_lines, say_what_got_slower_and_faster)
{
	save_script_run("a", SCRIPT({"fit.py", 2, "f", DGESV, 8, 4000, 5000}, SAMPLED(3, 9000)));
	write_text("fit.py", "import x\ndef f():\n    solve(a, 'b')\n    fft(a)\n");
	save_script_run("b", SCRIPT({"fit.py", 3, "f", DGESV, 8, 2000, 3000}, SAMPLED(4, 18000)));
	assert_contains(output_of("diff", "a", "b"),
			"By line (wall time, from samples)\n"
			"   change              time A    time B    calls A    calls B  line\n"
			"  +9.00us   +100.0%    9.00us    18.0us          0          0  fit.py:4 "
			"in f (was 3)  fft(a)\n"
			"  -2.00us    -40.0%    5.00us    3.00us          1          1  fit.py:3 "
			"in f (was 2)  solve(a, 'b')\n");
	assert_json(analyze_json("diff", "a", "b"),
		    "{'total':{'percent':{'time':-50}},'lines':[{'delta_ns':9000},"
		    "{'change':'changed','delta_ns':-2000,'delta_calls':0,"
		    "'a':{'line':2,'function':'f','calls':1,'traced_ns':4000,'wall_ns':5000},"
		    "'b':{'line':3,'language':'python'}}]}");
	assert_lacks(output_of("diff", "a", "b", "--format", "csv"), "fit.py");
	cr_assert_eq(analyze("diff", "a", "b", "--fail-above", "0").status, 0);
}

Test(diff_lines, count_samples_only_if_both_runs_have_them)
{
	save_script_run("a", SCRIPT({"fit.py", 2, "f", DDOT, 8, 4000, 9000}, SAMPLED(3, 9000)));
	save_script_run("b", SCRIPT({"fit.py", 2, "f", DDOT, 8, 5000, 0}));
	assert_json(analyze_json("diff", "a", "b"),
		    "{'lines':[{'delta_ns':1000,'a':{'wall_ns':9000},'b':{'wall_ns':null}}]}");
	assert_contains(output_of("diff", "a", "b"), "By line (time in traced calls)");
	assert_json(analyze_json("diff", "a", "a", "--select", "ddot"),
		    "{'lines':[{'change':'same','a':{'line':2}}]}");
	assert_json(parse_json(analyze("diff", "a", sample_log("mkl"), "--format", "json").out),
		    "{'lines':null}");
}

Test(diff_lines, follow_their_calls)
{
	save_script_run("a", SCRIPT(CALL(1, DGEMM, 5), CALL(2, DGEMM, 6), CALL(3, DGESV, 7)));

	/* Reordered, and with one size changed. */
	save_script_run("b", SCRIPT(CALL(1, DGESV, 9), CALL(2, DGEMM, 6), CALL(3, DGEMM, 5)));
	cr_assert_str_eq(pairs(), "1-3 2-2 3-1");

	/* A line is added on top, and the last is rewritten. */
	save_script_run("b", SCRIPT(CALL(1, DDOT, 1), CALL(2, DGEMM, 5), CALL(3, DGEMM, 6),
				    CALL(4, DGEQRF, 7)));
	cr_assert_str_eq(pairs(), "-1 1-2 2-3 3-4");

	/* A line is deleted, and another goes to a new function. */
	save_script_run("b", SCRIPT(CALL(1, DGEMM, 6), {"fit.py", 9, "g", DGESV, 7, 1000, 1000}));
	cr_assert_str_eq(pairs(), "1- 2-1 3-9");
	assert_contains(output_of("diff", "a", "b"), "vanished");
}

Test(diff_lines, without_calls_follow_their_neighbours)
{
	save_script_run("a", SCRIPT(SAMPLED(4, 10), SAMPLED(5, 9000), SAMPLED(6, 400)));

	/* All move down by one. */
	save_script_run("b", SCRIPT(SAMPLED(5, 10), SAMPLED(6, 8000), SAMPLED(7, 400)));
	cr_assert_str_eq(pairs(), "4-5 5-6 6-7");

	/* None moves, and the slow one becomes fast. */
	save_script_run("b", SCRIPT(SAMPLED(4, 10), SAMPLED(5, 20), SAMPLED(6, 1000)));
	cr_assert_str_eq(pairs(), "4-4 5-5 6-6");

	/* Nothing says that a short line far away is the slow one. */
	save_script_run("b", SCRIPT(SAMPLED(4, 10), SAMPLED(6, 400), SAMPLED(30, 20)));
	cr_assert_str_eq(pairs(), "-30 4-4 5- 6-6");
}

Test(diff_lines, of_an_unchanged_file_have_not_moved)
{
	write_text("fit.py", "a @ b\na @ b\na @ b\n");
	save_script_run("a", SCRIPT(CALL(1, DGEMM, 5), CALL(2, DGEMM, 5)));
	save_script_run("b", SCRIPT(CALL(2, DGEMM, 5), CALL(3, DGEMM, 5)));
	cr_assert_str_eq(pairs(), "-3 1- 2-2");
}

Test(diff_lines, of_a_copy_are_known_by_their_text)
{
	write_text("old.py", "fft(a)\nsort(a)\n");
	write_text("new.py", "sort(a)\nfft(a)\n");
	save_script_run("a", SCRIPT({"old.py", 1, "f", .wall_ns = 500},
				    {"old.py", 2, "f", .wall_ns = 90},
				    {"v1/util.py", 7, "g", .wall_ns = 10}));
	save_script_run("b", SCRIPT({"new.py", 1, "f", .wall_ns = 500},
				    {"new.py", 2, "f", .wall_ns = 90},
				    {"v2/util.py", 7, "g", .wall_ns = 10}));
	cr_assert_str_eq(pairs(), "1-2 2-1 7-7");
	assert_contains(output_of("diff", "a", "b"), "new.py:2 in f (was old.py:1 in f)");
}
