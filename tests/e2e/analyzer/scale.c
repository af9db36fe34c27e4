/* diag-analyze scale, on programs whose exponents are known. */
#include "support/analyzer.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define GROWTH program_path("growth")
#define WORKLOAD program_path("workload")

static const cJSON *find_entry(const cJSON *results, const char *list, const char *name,
			       const char *metric)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, json_at(results, list))
		if (strcmp(json_string(entry, "name"), name) == 0 &&
		    (!metric || (json_find(entry, "metric") &&
				 strcmp(json_string(entry, "metric"), metric) == 0)))
			return entry;
	return NULL;
}

static const cJSON *fit_of(const cJSON *results, const char *name, const char *metric)
{
	const cJSON *fit = find_entry(results, "fits", name, metric);

	cr_assert(fit, "no fit of %s %s in %s", name, metric, cJSON_PrintUnformatted(results));
	return fit;
}

static cJSON *results_with_status(struct outcome outcome, int status)
{
	cr_assert_eq(outcome.status, status, "status %d:\n%s", outcome.status, outcome.err);
	return parse_json(outcome.out);
}

#define scale_json(status, ...) \
	results_with_status(analyze("scale", "--format", "json", __VA_ARGS__), status)

/* One ddot of length n that takes `ns`. */
static void save_timed(const char *name, uint32_t pid, const char *run, int n, uint64_t ns)
{
	struct builder *trace = new_trace(pid);

	snprintf(trace->header.run, sizeof(trace->header.run), "%s", run);
	start_thread(trace, pid);
	leaf(trace, 10, 10 + ns, DDOT, INTEGERS(n));
	save_trace(trace, name, 20 + ns);
}

Test(scale, finds_an_accidental_square_in_the_count_of_calls)
{
	struct outcome outcome =
		analyze("scale", "--begin", "10", "--end", "40", "--step", "10", "--quiet",
			"--metric", "calls", "--values", "--", GROWTH, "careless={N}");

	cr_assert_eq(outcome.status, 1);
	cr_assert_str_eq(outcome.out, "O(n^2.0) : dnrm2 calls  exponent  2.00  r2 1.000  FAILS\n"
				      "           n = 10                  100\n"
				      "           n = 20                  400\n"
				      "           n = 30                  900\n"
				      "           n = 40                 1600\n");
}

Test(scale, fits_each_metric_and_sorts_by_exponent)
{
	cJSON *results =
		scale_json(1, "--sizes", "32,8,16", "--", GROWTH, "careless={N}", "multiply={N}");

	assert_json(
		fit_of(results, "dgemm", "flops"),
		"{'exponent':3,'r2':1,'gated':true,'exceeds':true,'values':[{'n':8,'value':1024},"
		"{'n':16,'value':8192},{'n':32,'value':65536}]}");
	assert_json(fit_of(results, "dgemm", "calls"), "{'exponent':0,'r2':1,'exceeds':false}");
	assert_json(fit_of(results, "ddot", "calls"), "{'exponent':1,'exceeds':false}");
	assert_json(fit_of(results, "dnrm2", "time"), "{'gated':false}");
	for (const cJSON *fit = json_at(results, "fits.0"); fit->next; fit = fit->next)
		cr_assert_geq(json_number(fit, "exponent"), json_number(fit->next, "exponent"));
}

Test(scale, a_fit_at_the_threshold_fails_and_one_under_it_passes_in_silence)
{
	cr_assert_eq(analyze("scale", "--sizes", "3,7,11", "--threshold", "2", "--", GROWTH,
			     "careless={N}")
			     .status,
		     1);
	cr_assert_str_empty(output_of("scale", "--sizes", "3,7,11", "--threshold", "2.01",
				      "--quiet", "--", GROWTH, "careless={N}"));
	cr_assert_str_empty(output_of("scale", "--sizes", "3,7,11", "--select", "ddot", "--quiet",
				      "--", GROWTH, "careless={N}"));
}

Test(scale, recursion_and_workspace_queries_add_no_flops)
{
	cJSON *results =
		scale_json(1, "--sizes", "50,100,200", "--", WORKLOAD, "solve={N}", "qr={N}");
	double lu_flops = 2.0 / 3 * 200 * 200 * 200;

	cr_assert_float_eq(json_number(fit_of(results, "dgetrf", "flops"), "exponent"), 3, 0.02);
	cr_assert_float_eq(json_number(fit_of(results, "dgetrf", "flops"), "values.2.value"),
			   lu_flops, lu_flops / 100);
	cr_assert_lt(json_number(fit_of(results, "dgetrf2", "flops"), "values.2.value"), lu_flops);
	assert_json(fit_of(results, "dgeqrf", "calls"),
		    "{'values':[{'value':1},{'value':1},{'value':1}]}");
	assert_json(find_entry(results, "unfitted", "dlarf", "flops"),
		    "{'reason':'unknown at every size'}");

	results = scale_json(1, "--sizes", "4,8,16", "--levels", "1", "--", WORKLOAD, "solve={N}");
	cr_assert_eq(cJSON_GetArraySize(json_at(results, "fits")), 3);
}

Test(scale, a_region_has_only_a_time)
{
	cJSON *results = scale_json(0, "--sizes", "2,4,8", "--", GROWTH, "regions={N}");

	assert_json(fit_of(results, "ddot", "calls"), "{'exponent':1}");
	assert_json(fit_of(results, "ddot", "flops"), "{'exponent':1}");
	cr_assert_eq(cJSON_GetArraySize(json_at(results, "fits")), 4);
}

Test(scale, sums_processes_keeps_output_apart_and_leaves_nothing)
{
	const char *script = "echo hello {N} $LD_PRELOAD; $0 dots={N}; cd /; $0 dots={N}";

	make_folder("tmp");
	struct outcome outcome =
		run(COMMAND(.argv = LIST(build_path("diag-analyze"), "scale", "--sizes", "1,2,4",
					 "--repeat", "2", "--format", "json", "--", "sh", "-c",
					 script, WORKLOAD),
			    .env = LIST(formatted("TMPDIR=%s", scratch_path("tmp")),
					"DIAGTRACE_OUTPUT=mine.bin")));

	assert_json(fit_of(results_with_status(outcome, 1), "ddot", "calls"),
		    "{'values':[{'value':2},{'value':4},{'value':8}]}");
	cr_assert_eq(count_occurrences(outcome.err, "hello 4"), 2);
	cr_assert_eq(count_occurrences(outcome.err, "libdiagtrace.so"), 6);
	cr_assert_str_eq(list_folder("."), "tmp");
	cr_assert_str_empty(list_folder("tmp"));
}

Test(scale, a_deck_goes_by_path_by_standard_input_or_under_a_fixed_name)
{
	static const char *const ways[] = {
		"-- sh -c '$0 $(cat \"$1\")' \"$1\" {DECK}",
		"-- xargs \"$1\"",
		"--deck INPUT -- sh -c '$0 $(cat INPUT)' \"$1\"",
	};

	write_text("deck.in", "dots={N}\ndots={N}\n");
	for (size_t i = 0; i < COUNT(ways); i++) {
		struct outcome outcome = run_script(formatted(
			"$0 scale --sizes 7,14,28 --format json --template deck.in %s", ways[i]));

		assert_json(fit_of(results_with_status(outcome, 0), "ddot", "calls"),
			    "{'values':[{'value':14},{'value':28},{'value':56}]}");
		cr_assert_str_eq(list_folder("."), "deck.in");
	}
	assert_refused(analyze("scale", "--sizes", "1,2,3", "--template", "deck.in", "--deck",
			       "deck.in", "--", "true"),
		       "not writing over it");
	assert_refused(analyze("scale", "--sizes", "1,2,3", "--template", "deck.in", "-o",
			       "deck.in", "--", "true"),
		       "not writing over it");
	cr_assert_eq(file_size("deck.in"), 18);
}

Test(scale, a_failed_run_is_left_out_and_spoils_the_verdict)
{
	const char *script = "case {N} in 2) exec $0 dots=9 exit=3;; 3) exec $0 die-inside;; "
			     "4) ;; *) $0 dots={N};; esac";
	cJSON *results =
		scale_json(2, "--sizes", "1,2,3,4,5,6", "--", "sh", "-c", script, WORKLOAD);

	assert_json(results, "{'failed_runs':[{'n':2,'reason':'the program exited with status 3'},"
			     "{'n':3,'reason':'the program was killed by signal 9'},"
			     "{'n':4,'reason':'the program wrote no trace'}]}");
	assert_json(fit_of(results, "ddot", "calls"),
		    "{'exponent':1,'values':[{'n':1},{'n':5},{'n':6}]}");
}

Test(scale, what_cannot_be_fitted_is_reported)
{
	struct outcome outcome = analyze("scale", "--sizes", "1,2,3,4", "--metric", "calls", "--",
					 "sh", "-c", "$0 dot=1 multiply=$(({N} - 1))", WORKLOAD);

	cr_assert_eq(outcome.status, 0);
	assert_contains(outcome.out, "Not fitted\n  absent at n = 1: dgemm\n");
	assert_lacks(outcome.out, ": dgemm calls");

	assert_json(scale_json(2, "--sizes", "1,2", "--", WORKLOAD, "dots={N}"),
		    "{'fits':[],'unfitted':[{'name':'ddot','reason':'fewer than three points'}]}");
	assert_refused(analyze("scale", "--sizes", "1,2,3", "--select", "dgemv", "--", WORKLOAD,
			       "dots={N}"),
		       "nothing that is gated could be fitted");
}

Test(scale, kept_runs_can_be_given_again)
{
	scale_json(0, "--sizes", "5,10,20", "--keep", "100% kept", "--", WORKLOAD, "dot={N}",
		   "child-dot={N}");
	assert_json(fit_of(scale_json(0, "5=100% kept/5", "20=100% kept/20", "10=100% kept/10"),
			   "ddot", "calls"),
		    "{'values':[{'n':5,'value':2},{'n':10,'value':2},{'n':20,'value':2}]}");
}

/* In base-2 logarithms the points are (0, 0), (1, 1) and (2, 3), so the slope is 3/2 and
 * r2 is 27/28. */
Test(scale, times_take_the_least_of_repeats_and_the_sum_of_processes)
{
	save_timed("1", 1, "a", 5, 1000);
	save_timed("1-slow", 2, "b", 5, 9000);
	save_timed("2", 3, "c", 5, 2000);
	save_timed("4-one", 4, "d", 5, 3000);
	save_timed("4-other", 5, "d", 5, 5000);
	struct outcome outcome = analyze("scale", "--metric", "time", "--format", "csv", "1=1-slow",
					 "1=1", "2=2", "4=4-one", "4=4-other");

	cr_assert_eq(outcome.status, 1);
	assert_contains(outcome.out, "name,metric,exponent,r2,gated,exceeds,reason,n_1,n_2,n_4\n"
				     "ddot,time,1.5,0.964286,1,1,,1000,2000,8000\n");
	assert_refused(analyze("scale", "-o", "2", "1=1", "2=2"), "not writing over it");
}

Test(scale, a_given_trace_of_a_killed_run_is_left_out)
{
	save_timed("whole", 1, "a", 5, 1000);
	assert_json(scale_json(2, "1=whole", "2=whole", "3=whole",
			       formatted("4=%s", source_path("tests/fixtures/v1/killed.bin"))),
		    "{'unfitted':[],'failed_runs':[{'n':4,'reason':'a process died in a call'}]}");
}

Test(scale, a_log_without_times_has_no_fit_of_time)
{
	for (int n = 10; n <= 40; n *= 2) {
		char *line = formatted("./rocblas-bench -f dot -r f64_r -n %d --incx 1 --incy 1\n",
				       n * n);

		write_text(formatted("%d.log", n), line);
	}
	cJSON *results = scale_json(1, "10=10.log", "20=20.log", "40=40.log");

	cr_assert_float_eq(json_number(fit_of(results, "rocblas_ddot", "flops"), "exponent"), 2,
			   0.01);
	assert_json(results, "{'unfitted':[{'metric':'time','reason':'unknown at every size'}]}");
}

Test(scale, writes_a_page_with_the_points_and_the_failed_runs)
{
	struct outcome outcome = analyze("scale", "--sizes", "8,16,32,99", "--format", "html", "-o",
					 "page.html", "--", GROWTH, "multiply={N}");
	char *page = read_file("page.html", NULL);

	cr_assert(outcome.status == 2 && !*outcome.out);
	assert_contains(page, "</html>");
	assert_contains(page, "[[8,1024],[16,8192],[32,65536]]");
	assert_contains(page, "the run at n = 99");
}

static cJSON *fit_summaries(const char *words, int status)
{
	return results_with_status(
		run_script(formatted("DIAGTRACE_MODE=summary $0 scale --format json %s", words)),
		status);
}

Test(scale, summaries_give_the_counts_that_traces_do)
{
	cJSON *summarised =
		fit_summaries("--sizes 20,40,80 -- \"$1\" solve={N} qr={N} dots={N}", 1);
	cJSON *traced = scale_json(1, "--sizes", "20,40,80", "--", WORKLOAD, "solve={N}", "qr={N}",
				   "dots={N}");
	const cJSON *fit;

	cJSON_ArrayForEach(fit, json_at(traced, "fits")) {
		const char *metric = json_string(fit, "metric");

		cr_assert(strcmp(metric, "time") == 0 ||
				  cJSON_Compare(
					  fit, fit_of(summarised, json_string(fit, "name"), metric),
					  true),
			  "%s", cJSON_PrintUnformatted(fit));
	}
}

Test(scale, pooled_shapes_have_calls_but_no_flops)
{
	cJSON *results =
		fit_summaries(formatted("--sizes 100,1000,70000 -- '%s' shapes={N}", GROWTH), 0);

	assert_json(fit_of(results, "ddot", "calls"), "{'exponent':1}");
	assert_json(results, "{'unfitted':[{'metric':'flops','reason':'unknown at n = 70000'}]}");
}

Test(scale, a_signal_ends_the_sweep_and_leaves_nothing)
{
	struct outcome outcome = run_script("TMPDIR=$PWD exec $0 scale --sizes 1,2,3 -- sh -c '$0 "
					    "dots={N}; kill $PPID; exec sleep 50' \"$1\"");

	cr_assert_eq(outcome.status, -SIGTERM);
	assert_lacks(outcome.err, "run 2");
	cr_assert_str_empty(list_folder("."));
}

Test(scale, bad_usage_runs_nothing)
{
	static const char *const cases[][2] = {
		{"-- touch {N}", "either --begin and --end, or --sizes"},
		{"--sizes 1,2,3 --end 5 -- touch {N}", "either --begin"},
		{"--begin 5 --end 1 -- touch {N}", "less than --begin"},
		{"--begin 1 --end 9 --step 0 -- touch {N}", "--step: expected a whole number"},
		{"--begin 1 --end 1000000000 --step 1 -- touch {N}", "at most 1000 sizes"},
		{"--sizes 1,,3 -- touch {N}", "--sizes: expected"},
		{"--sizes 1,2,3 -- touch file", "every run would be the same"},
		{"--sizes 1,2,3 -- touch {N} {DECK}", "give --template"},
		{"--sizes 1,2,3 --template missing -- touch {N}", "missing: No such file"},
		{"--sizes 1,2,3 --template /dev/zero -- touch {N}", "at most 64 MiB"},
		{"--sizes 1,2,3 --metric speed -- touch {N}", "expected calls, flops or time"},
		{"--sizes 1,2,3 --threshold nan -- touch {N}", "expected a number"},
		{"--sizes 1,2,3 -o no/where -- touch {N}", "cannot write"},
		{"--repeat 2 1=a", "needs a program"},
		{"trace.bin", "expected N=INPUT"},
		{"1=missing", "missing: No such file"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_refused(run_script(formatted("$0 scale %s", cases[i][0])), cases[i][1]);
	cr_assert_str_empty(list_folder("."));
}

Test(scale, says_when_it_counts_only_some_ranks)
{
	struct outcome outcome = run_script(
		"\"$0\" scale --sizes 1,2,3 -- env SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_NTASKS=4 "
		"SLURM_PROCID=0 \"$1\" dots={N}");

	cr_assert_eq(count_occurrences(outcome.err, " counts only 1 of the job's 4 ranks"), 3);
}
