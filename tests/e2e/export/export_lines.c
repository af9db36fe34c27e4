/* The user's lines in folded stacks, the timeline and the page. */
#include <string.h>

#include "export_support.h"
#include "script_runs.h"
#include "support/browser.h"

#define folded(...) output_of("export", "--format", "folded", __VA_ARGS__)

TestSuite(export_lines, .fini = close_browser);

/* It runs for 10 us. */
static void save_fit(void)
{
	write_text("fit.py", "x = solve(a, 'hunter2')\ny = fft(x)  # hunter2\nz = a @ b\n");
	save_script_run("trace.bin", SCRIPT({"fit.py", 1, "train", DGESV, 8, 4000, 5000},
					    {"fit.py", 2, "train", .wall_ns = 3000},
					    {"fit.py", 3, "<module>", DGEMM, 10, 2000, 1900}));
}

static void show(const char *option)
{
	output_of("export", "-o", "run.html", "trace.bin", option);
	open_page("run.html");
}

Test(export_lines, stacks_start_with_the_line_and_have_its_other_time)
{
	save_fit();
	cr_assert_str_eq(folded("trace.bin"), "fit.py:1 in train;dgesv 2000\n"
					      "fit.py:1 in train;dgesv;dgemm 2000\n"
					      "fit.py:1 in train;[not traced] 1000\n"
					      "fit.py:2 in train;[not traced] 3000\n"
					      "fit.py:3;dgemm 2000\n");
	cr_assert_str_eq(folded("--select", "dgemm"),
			 "fit.py:1 in train;dgemm 2000\nfit.py:3;dgemm 2000\n");
	cr_assert_str_eq(folded("--weight", "calls", "--levels", "1"),
			 "fit.py:1 in train;dgesv 1\nfit.py:3;dgemm 1\n");
	cr_assert_str_eq(folded("--no-lines"), "dgesv 2000\ndgesv;dgemm 2000\ndgemm 2000\n");
	cr_assert_str_eq(folded("--by", "process", "--levels", "1"),
			 "process_100;dgesv 4000\nprocess_100;dgemm 2000\n");
	assert_refused(analyze("export", "-o", "run.html", "--no-lines"), "is for --format folded");
	output_of("reduce", "-o", "summary.bin", "trace.bin");
	cr_assert_str_eq(folded("summary.bin"), folded("trace.bin"));
}

Test(export_lines, files_of_one_name_stay_apart)
{
	save_script_run("trace.bin", SCRIPT({"a/util.py", 1, "f", DDOT, 1, 20, 0},
					    {"b/util.py", 1, "f", DDOT, 1, 10, 0}));
	cr_assert_str_eq(folded("trace.bin"),
			 formatted("util.py:1 in f;ddot 20\n%s:1 in f;ddot 10\n",
				   scratch_path("b/util.py")));
}

Test(export_lines, a_region_holds_its_lines_and_no_time_counts_twice)
{
	struct builder *trace = new_trace(1);

	define_region(trace, FIRST_FREE_FUNCTION, "step");
	define_source_file(trace, 1, SOURCE_PYTHON, "/gone/fit.py", 0, 0);
	define_source(trace, 1, 1, 7, "f");
	define_line_time(trace, 1, 90);
	start_thread(trace, 1);
	enter(trace, 0, FIRST_FREE_FUNCTION, WORDS(0));
	use_source(trace, 1);
	leaf(trace, 10, 40, DDOT, INTEGERS(1));
	leave(trace, 100);
	save_trace(trace, "trace.bin", 100);
	cr_assert_str_eq(folded("trace.bin"), "step 70\nstep;fit.py:7 in f;ddot 30\n");
}

Test(export_lines, a_librarys_workers_are_under_the_line_of_a_compiled_program)
{
	expect_output(COMMAND(.argv = steps("threaded-solves", "solve=P4")), "");

	const char *stacks = folded("--weight", "calls");

	assert_contains(stacks, ";dposv;dpotrf;dcopy 12\n");
	cr_assert_eq(count_occurrences(stacks, ";dposv"), count_occurrences(stacks, "\n"), "%s",
		     stacks);
	cr_assert_eq(count_occurrences(stacks, ".c:"), count_occurrences(stacks, "\n"), "%s",
		     stacks);
}

Test(export_lines, the_timeline_names_the_line_of_each_outer_call)
{
	save_fit();

	const cJSON *events =
		json_at(parse_json(output_of("export", "--format", "chrome")), "traceEvents");

	assert_string(only_named(events, "dgesv"), "args.source_line", "fit.py:1 in train");
}

Test(export_lines, a_line_in_the_page_opens_to_its_calls)
{
	save_fit();
	show(NULL);
	assert_texts("#overview", "The run took 10.0 µs.");
	assert_texts("#time-rows .number", "6.00 µs|60%|4.00 µs|40%");
	assert_texts(".line summary .number", "5.00 µs|50.0%|3.00 µs|30.0%|2.00 µs|20.0%");
	assert_texts(".line summary strong", "fit.py:1 in train|fit.py:2 in train|fit.py:3");
	assert_texts(".line summary code", "x = solve(a, '***')|y = fft(x)|z = a @ b");
	assert_texts(".frame", "all|fit.py:1 in train|dgesv|dgemm|[not traced]|"
			       "fit.py:2 in train|[not traced]|fit.py:3|dgemm");
	assert_texts("#frame-detail", "all: 100.0% of the run, total 10.0 µs");
	assert_texts("#profile td:first-child", "dgesv|dgemm|dgemm");

	assert_evaluates("document.querySelectorAll('.line[open]').length", "0");
	click(".line:nth-child(3) summary");
	/* 2 * 10 * 10 * 10 operations in 2000 ns. */
	assert_texts(".line[open] h3", "dgemm 1 call, 2.00 µs, 1.00 GFLOP/s");
	assert_contains(texts(".line[open] li"), "10x10");
	cr_assert_str_eq(
		formatted("%s\n", evaluate("document.querySelector('.line[open] .copy').title")),
		output_of("bench", "--levels", "1", "--select", "dgemm"));
	assert_lacks(read_file("run.html", NULL), "hunter2");

	tell_browser("Emulation.setDeviceMetricsOverride",
		     "{'width':360,'height':700,'deviceScaleFactor':1,'mobile':false}");
	assert_evaluates("document.documentElement.scrollWidth <= innerWidth", "true");

	save_script_run("trace.bin", SCRIPT({"fit.py", 2, "train", .wall_ns = 3000}));
	show(NULL);
	assert_texts(".frame", "all|fit.py:2 in train|[not traced]");
	assert_texts("#profile", "");
}

Test(export_lines, hostile_files_functions_and_code_stay_text)
{
	const char *file = "=cmd|<b>;\033[2J 7";

	write_text(file, "</script><img src=x onerror=owned=1>\033[2J\xff\n");
	save_script_run("trace.bin", SCRIPT({file, 1, "=" HOSTILE_NAME, DDOT, 1, 100, 200}));
	save_script_run("other.bin", SCRIPT({file, 1, "=" HOSTILE_NAME, DDOT, 1, 900, 900}));

	const char *stacks = folded("trace.bin");

	cr_assert_eq(count_occurrences(stacks, "\n"), 2, "%s", stacks);
	cr_assert_eq(count_occurrences(stacks, ";"), 2, "%s", stacks);
	assert_contains(stacks, "\\xff_7;ddot 100\n");
	assert_contains(output_of("lines", "trace.bin", "--format", "csv"), ",\"'=</script>");

	const char *const outputs[] = {
		stacks,
		output_of("lines", "trace.bin"),
		output_of("report", "trace.bin"),
		output_of("diff", "trace.bin", "other.bin"),
		output_of("diff", "trace.bin", "other.bin", "--format", "json"),
		output_of("export", "--format", "chrome", "trace.bin"),
	};

	for (size_t i = 0; i < COUNT(outputs); i++) {
		assert_contains(outputs[i], "=cmd|<b>");
		cr_assert(!strpbrk(outputs[i], "\033\xff"), "%s", outputs[i]);
	}
	show(NULL);
	assert_texts(".line code", "</script><img src=x onerror=owned=1>\\x1b[2J\\xff");
	assert_contains(texts(".line strong"), HOSTILE_NAME_SHOWN);
	assert_evaluates(
		"[window.owned, document.scripts.length, document.querySelector('img, b')]", ",2,");
}
