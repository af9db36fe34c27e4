/* The page of a run, used in a browser as a reader would. Each browser takes a second to start, so
 * a test goes through several parts. */
#include <stdio.h>
#include <string.h>

#include "cuda/cuda_support.h"
#include "export_support.h"
#include "support/browser.h"

#define FIVE_MB 5000000
#define FOCUSED ":focus"
#define PROFILE_NAMES "#profile td:first-child"
#define SHAPES "#shapes td:nth-child(2)"
#define SHAPE_NAMES SHAPES " strong"
#define TOTAL_HEADING "#shapes th:nth-child(5) button"

#define show(...) open_written_page(analyze("export", "-o", "run.html", __VA_ARGS__))

TestSuite(export_page, .fini = close_browser);

static void open_written_page(struct outcome outcome)
{
	cr_assert(outcome.status == 0, "status %d: %s", outcome.status, outcome.err);
	open_page("run.html");
}

static void assert_widths(const char *percentages)
{
	assert_evaluates("[...document.querySelectorAll('.frame')].map(frame => Math.round("
			 "100 * frame.offsetWidth / frame.parentNode.offsetWidth))",
			 percentages);
}

static const char *pasted(void)
{
	evaluate("document.body.appendChild(document.createElement('textarea')).focus()");
	tell_browser("Input.dispatchKeyEvent", "{'type':'keyDown','commands':['paste']}");
	return evaluate("document.activeElement.value");
}

static void use_the_mouse(void)
{
	assert_texts(".frame", "all|dgesv|dgetrf|dgemm|ddot|dgeqrf|");
	assert_widths("100,80,60,40,14,6,0");
	click(".frame[title^=dgetrf]");
	assert_texts(".frame", "dgesv|all|dgetrf|dgemm");
	assert_widths("100,100,100,67");
	click("#zoom-out");
	assert_widths("100,80,60,40,14,6,0");

	assert_texts("#profile tbody tr:nth-child(2) td", "dgetrf|1|3.00 µs|1.00 µs|60.0%|");
	assert_texts("#share-heading", "Of this table");
	click(PROFILE_NAMES);
	assert_texts(PROFILE_NAMES, "dgesv|ddot|dgeqrf|dgeqrf (query)");
	click("#expand");
	assert_texts(PROFILE_NAMES, "dgesv|dgetrf|dgemm|ddot|dgeqrf|dgeqrf (query)");

	/* 2 * 10 * 20 * 5 operations, twice, in 2000 ns. */
	assert_texts("#shapes tbody tr:nth-child(3) td",
		     "Copy|dgemm m=10 n=20 k=5|3|2|2.00 µs|1.00 µs|500 ns|1.50 µs|2.00");
	click(TOTAL_HEADING);
	click(TOTAL_HEADING);
	assert_texts(SHAPE_NAMES, "dgeqrf|dgeqrf|ddot|dgemm|dgetrf|dgesv");
	click("#only-own");
	assert_texts(SHAPE_NAMES, "dgeqrf|dgeqrf|ddot|dgesv");

	assert_contains(texts("#rate-plot circle"), "2.00 GFLOP/s, 2 calls, 2.00 µs: dgemm m=10");
	click("#legend button:nth-child(3)");
	assert_lacks(texts("#rate-plot circle"), "dgemm");
}

static void use_the_keyboard(void)
{
	/* Eight links, the theme, three lines, the flame graph's weight, and then its frames as one
	 * stop. */
	press("Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab ArrowDown ArrowRight");
	assert_texts(FOCUSED, "ddot");
	press("ArrowLeft ArrowDown Enter");
	assert_widths("100,100,100,67");
	press("Escape");
	assert_texts(FOCUSED, "dgesv");
	assert_widths("100,100,75,50");

	press("Tab Tab Tab ArrowDown ArrowLeft");
	assert_texts(PROFILE_NAMES, "dgesv|dgetrf|ddot|dgeqrf|dgeqrf (query)");
	press("ArrowRight ArrowRight");
	assert_texts(FOCUSED " td:first-child", "dgemm");

	press("/");
	type_text("GE n=8");
	assert_texts(SHAPE_NAMES, "dgesv|dgetrf");
	press("Tab Tab Tab Enter Enter");
	assert_texts(SHAPE_NAMES, "dgetrf|dgesv");
	press("Tab Tab Tab Tab Tab Tab Tab Tab Enter");
	assert_texts(FOCUSED, "Copied");
	cr_assert_str_eq(formatted("%s\n", pasted()), output_of("bench", "--select", "dgetrf"));
}

static void change_the_look(void)
{
	const char *is_dark =
		"getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 64";

	assert_evaluates(is_dark, "false");
	tell_browser("Emulation.setEmulatedMedia",
		     "{'features':[{'name':'prefers-color-scheme','value':'dark'}]}");
	tell_browser("Emulation.setDeviceMetricsOverride",
		     "{'width':360,'height':700,'deviceScaleFactor':1,'mobile':false}");
	open_page("run.html");
	assert_evaluates(is_dark, "true");
	assert_evaluates("document.documentElement.scrollWidth <= innerWidth", "true");
	click("#theme");
	assert_evaluates(is_dark, "false");
}

Test(export_page, works_by_mouse_and_by_keyboard_in_either_theme)
{
	save_sample();
	show("trace.bin");
	use_the_mouse();
	open_page("run.html");
	use_the_keyboard();
	change_the_look();
	cr_assert(!strstr(read_file("run.html", NULL), "://"));
}

Test(export_page, hostile_names_stay_text)
{
	save_hostile_trace("trace.bin");
	show("trace.bin");
	assert_texts(".frame", "all|" HOSTILE_NAME_SHOWN "|ddot");
	assert_texts(PROFILE_NAMES, HOSTILE_NAME_SHOWN " 1 did not return|ddot");
	assert_contains(texts(".finding.error"), HOSTILE_NAME_SHOWN);
	assert_contains(texts("#system"), "cpu" HOSTILE_NAME_SHOWN);
	assert_contains(texts("#system summary"), "__proto__");
	click(".frame:nth-child(2)");
	assert_contains(texts("#frame-detail"), HOSTILE_NAME_SHOWN ": 66.7% of the run, 2 calls");
	press("/");
	type_text("<img (");
	assert_texts("#shape-count", "0 of 2 shapes");
	evaluate("document.activeElement.select()");
	type_text("<img");
	assert_texts(SHAPE_NAMES, HOSTILE_NAME_SHOWN);
	click("#shapes .copy");
	cr_assert_str_eq(formatted("%s\n", pasted()), output_of("bench", "--levels", "1"));
	assert_evaluates(
		"[window.owned, document.scripts.length, document.querySelector('img, b')]", ",2,");
}

Test(export_page, shows_ranks_device_time_and_logs)
{
	make_folder("job");
	for (int rank = 0; rank < 3; rank++)
		save_rank("job", rank);
	show("job");
	assert_contains(texts("#spreads"),
			"min 1.00 µs, mean 2.00 µs, max 3.00 µs. "
			"Most time in traced calls: rank 2 on node2, 50.0% over the mean.");
	click("#ranks th button");
	assert_texts("#ranks td:nth-child(3)", "1.00 µs|2.00 µs|3.00 µs");

	const char *line = "./rocblas-bench -f dot -r f64_r -n 5 --incx 1 --incy 1\n";

	write_text("log", line);
	show("log");
	assert_texts("#weight", "calls");
	assert_texts(".frame", "all|rocblas_ddot");
	assert_contains(texts("#rates"), "No call has both");
	assert_texts("#ranks", "");
	show("--select", "dgemm", sample_log("mkl"));
	assert_contains(texts("#rate-plot circle"), "dgemm");

	trace_cuda_with(GPU_TIME, "getrf", "2 3 4\n");
	show("--select", "cusolverDnDgetrf,cublasDgemm");
	evaluate("(weight => { weight.value = 'device'; weight.dispatchEvent(new Event('change'));"
		 " })(document.querySelector('#weight'))");
	assert_widths("100,100,100,66");
}

/* Each < takes six bytes in the page. */
static const char *long_name(unsigned number)
{
	char name[501] = "";

	memset(name, '<', sizeof(name) - 1);
	return formatted("%u%s", number, name);
}

static void save_crowded_trace(void)
{
	enum {
		NAMES = 60
	};
	struct builder *trace = new_trace(1);
	uint64_t time = 0;

	for (unsigned i = 0; i < NAMES; i++)
		define_function(trace, FIRST_FREE_FUNCTION + i, long_name(i), SAMPLE_LIBRARY,
				FIELDS({"n", FIELD_SIGNED}));
	for (unsigned i = 0; i < 300; i++)
		define_fact(trace, "environment", long_name(i), FACT_TEXT, long_name(i), 500);
	start_thread(trace, 1);
	for (unsigned i = 0; i < NAMES * NAMES; i++, time += 10) {
		enter(trace, time, FIRST_FREE_FUNCTION + i / NAMES, INTEGERS(i));
		enter(trace, time, FIRST_FREE_FUNCTION + i % NAMES, INTEGERS(i));
		leave_with_info(trace, time + 5, -1 - (int)i);
		leave(trace, time + 9);
	}
	leaf(trace, time, 2 * time, DDOT, INTEGERS(77));
	save_trace(trace, "trace.bin", 3 * time);
}

Test(export_page, stays_under_5_mb_and_says_what_it_left_out)
{
	save_crowded_trace();
	show("trace.bin");
	cr_assert_lt(file_size("run.html"), FIVE_MB);
	assert_contains(texts("#profile .left-out"), "of 3,661 call paths");
	assert_contains(texts("#shapes .left-out"), "of 7,201 shapes");
	assert_contains(texts("#system .left-out"), " facts");
	assert_texts("#profile tbody tr:first-child td:first-child", "ddot");
	assert_texts("#shapes tbody tr:first-child td:nth-child(2)", "ddot n=77");
	click("#more-shapes");
	assert_evaluates("document.querySelectorAll('#shapes tbody tr').length", "200");
}

Test(export_page, redacts_its_data_and_not_its_script)
{
	struct builder *trace = new_trace(1);
	/* The home folder lies across the place where a name is cut. */
	const char *name = formatted("%0290d /srv/secretive/x", 0);

	snprintf(trace->header.host, sizeof(trace->header.host), "secret-host");
	define_fact(trace, "run", "user", FACT_TEXT, "const", strlen("const"));
	define_fact(trace, "run", "home", FACT_TEXT, "/srv/secretive", strlen("/srv/secretive"));
	define_module(trace, 2, "/srv/secretive/libblas.so");
	define_function(trace, FIRST_FREE_FUNCTION, name, 2, FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 1);
	enter(trace, 1, FIRST_FREE_FUNCTION, INTEGERS(1));
	save_trace(trace, "trace.bin", 0);
	cr_assert(strstr(output_of("export", "--format", "html"), "secret-host"));
	cr_assert(!strstr(output_of("export", "--format", "html", "--redact"), "secr"));
	show("--redact");
	assert_contains(texts("#system"), "userUSER");
	assert_contains(texts("footer"), "were removed");
}

/* Each dot's distance from the fitted line, in the plot's own units. */
#define RESIDUALS \
	"(line => [...line.parentNode.querySelectorAll('circle')].map(dot => {" \
	" const [x1, y1, x2, y2] = ['x1', 'y1', 'x2', 'y2'].map(key => line[key].baseVal.value);" \
	" const y = y1 + (y2 - y1) * (dot.cx.baseVal.value - x1) / (x2 - x1);" \
	" return Math.round(Math.abs(y - dot.cy.baseVal.value)); }))" \
	"(document.querySelector('.fitted'))"

Test(export_page, of_scale_draws_each_fit_through_its_points)
{
	for (int n = 2; n <= 8; n *= 2) {
		struct builder *trace = new_trace(n);
		uint64_t time = 0;

		define_function(trace, FIRST_FREE_FUNCTION, HOSTILE_NAME, SAMPLE_LIBRARY,
				FIELDS({"n", FIELD_SIGNED}));
		start_thread(trace, n);
		for (int i = 0; i < 3 * n * n; i++, time += 10)
			leaf(trace, time, time + 5, FIRST_FREE_FUNCTION, INTEGERS(n));
		if (n == 8)
			leaf(trace, time, time + 5, DDOT, INTEGERS(n));
		save_trace(trace, formatted("%d.bin", n), time + 10);
	}
	cr_assert_eq(analyze("scale", "--format", "html", "-o", "run.html", "2=2.bin", "4=4.bin",
			     "8=8.bin")
			     .status,
		     1);
	open_page("run.html");
	assert_texts(".card.error h3", "O(n^2.0) " HOSTILE_NAME_SHOWN " calls, fails the gate");
	assert_evaluates(RESIDUALS, "0,0,0");
	assert_contains(texts("#unfitted td"), "ddot");
	press("/");
	type_text("time");
	assert_texts(".card circle", "N = 2: 60 ns|N = 4: 240 ns|N = 8: 960 ns");
}

Test(export_page, one_threads_calls_are_shares_of_the_run)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	leaf(trace, 0, 100, DDOT, INTEGERS(2));
	save_trace(trace, "trace.bin", 10000);
	show("trace.bin");
	assert_texts("#share-heading", "Of the run");
	assert_texts("#profile tbody td", "ddot|1|100 ns|100 ns|1.0%|");
	assert_contains(texts("#frame-detail"), "1.0% of the run");
}
