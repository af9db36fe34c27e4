/* Chrome's JSON and folded stacks, as text. export_consumers.c gives them to their readers. */
#include <string.h>

#include "cuda/cuda_support.h"
#include "export_support.h"

#define events_of(...) \
	json_at(parse_json(output_of("export", "--format", "chrome", __VA_ARGS__)), "traceEvents")
#define folded(...) output_of("export", "--format", "folded", __VA_ARGS__)

/* NAME@START+DURATION in nanoseconds for each event of a phase. */
static const char *listed(const cJSON *events, const char *phase)
{
	const char *text = "";
	const cJSON *event;

	cJSON_ArrayForEach(event, events) {
		if (strcmp(json_string(event, "ph"), phase) != 0)
			continue;
		text = formatted("%s%s%s@%.0f", text, *text ? " " : "", json_string(event, "name"),
				 1000 * json_number(event, "ts"));
		if (json_find(event, "dur"))
			text = formatted("%s+%.0f", text, 1000 * json_number(event, "dur"));
	}
	return text;
}

Test(export_chrome, has_each_call_with_its_thread_and_arguments)
{
	save_sample();

	const cJSON *events = events_of("trace.bin");

	cr_assert_str_eq(listed(events, "X"),
			 "dgemm@1200+500 dgemm@2000+1500 dgetrf@1100+3000 dgesv@1000+4000 "
			 "dgeqrf@6000+10 dgeqrf@6100+300 ddot@1500+690");
	assert_json(only_named(events, "dgesv"),
		    "{'cat':'lapack','pid':100,'tid':100,'args':{'n':8,'nrhs':1,'info':0}}");
	assert_json(only_named(events, "ddot"), "{'pid':100,'tid':101,'args':{'n':345}}");
}

Test(export_chrome, limits_keep_what_overlaps_and_is_long_enough)
{
	save_sample();
	cr_assert_str_eq(listed(events_of("--from", "3.5us", "--to", "6100ns"), "X"),
			 "dgetrf@1100+3000 dgesv@1000+4000 dgeqrf@6000+10");
	cr_assert_str_eq(listed(events_of("--min-duration", "0.0015ms"), "X"),
			 "dgemm@2000+1500 dgetrf@1100+3000 dgesv@1000+4000");
	cr_assert_str_eq(listed(events_of("--levels", "2", "--select", "dgetrf,dgemm"), "X"),
			 "dgetrf@1100+3000");
	assert_contains(analyze("export", "--format", "chrome", "--from", "1h").err,
			"no call is within the limits; the run lasted 10.0us");
}

Test(export_chrome, the_call_that_a_process_died_in_never_ends)
{
	save_hostile_trace("trace.bin");

	const cJSON *events = events_of("--min-duration", "1s");

	cr_assert_str_eq(listed(events, "X"), "");
	cr_assert_str_eq(listed(events, "B"), MARKUP "\n\xe2\x80\xae\xef\xbf\xbd 7@60");
}

Test(export_chrome, a_long_kernel_keeps_its_short_launch)
{
	save_overlapping_kernels();
	cr_assert_str_eq(listed(events_of("--min-duration", "30ns"), "X"),
			 "ddot@10+10 kernel@20+30 kernel@40+30");
	cr_assert_str_eq(listed(events_of("--min-duration", "30ns"), "s"), "launch@10 launch@10");
	cr_assert_str_eq(listed(events_of("--from", "50ns"), "X"), "kernel@40+30");
	cr_assert_str_eq(listed(events_of("--from", "50ns"), "f"), "");
}

Test(export_chrome, explains_that_a_log_has_no_timeline)
{
	assert_refused(analyze("export", "--format", "chrome", sample_log("mkl")),
		       "a log does not say when its calls were made");
}

Test(export_folded, gives_self_time_for_each_path)
{
	save_sample();
	cr_assert_str_eq(folded("trace.bin"), "dgesv 1000\n"
					      "dgesv;dgetrf 1000\n"
					      "dgesv;dgetrf;dgemm 2000\n"
					      "ddot 690\n"
					      "dgeqrf 300\n"
					      "dgeqrf (query) 10\n");
	cr_assert_str_eq(folded("--select", "dgesv,dgemm"), "dgesv 2000\ndgesv;dgemm 2000\n");
	cr_assert_str_eq(folded("--select", "dgemm", "--weight", "calls", "--by", "thread"),
			 "thread 100 of process_100;dgemm 2\n");
}

Test(export_folded, weighs_by_device_time)
{
	trace_cuda_with(GPU_TIME, "getrf", "2 3 4\n");
	cr_assert_str_eq(folded("--no-lines", "--weight", "device", "--select", "cusolver,cublas"),
			 "cusolverDnDgetrf 2100\ncusolverDnDgetrf;cublasDgemm 4000\n");
	save_sample();
	assert_refused(analyze("export", "--format", "folded", "--weight", "device"),
		       "DIAGTRACE_GPU_TIME=1");
}

Test(export_folded, counts_the_calls_of_a_log_with_no_times)
{
	const char *line = "./rocblas-bench -f dot -r f64_r -n 5 --incx 1 --incy 1\n";

	write_text("log", formatted("%s%s", line, line));

	struct outcome outcome = analyze("export", "--format", "folded", "log");

	cr_assert_str_eq(outcome.out, "rocblas_ddot 2\n");
	assert_contains(outcome.err, "counts of calls");
}

Test(export_summary, has_stacks_and_a_page_but_no_timeline)
{
	save_sample();
	output_of("reduce", "-o", "summary.bin", "trace.bin");
	cr_assert_str_eq(folded("summary.bin"), folded("trace.bin"));
	cr_assert(strstr(output_of("export", "--format", "html", "summary.bin"),
			 "calls are kept only as totals"));

	struct outcome outcome = analyze("export", "--format", "chrome", "summary.bin");

	cr_assert_eq(outcome.status, 2);
	assert_contains(outcome.err, "the timeline lacks 7 calls");
}

Test(export_options, the_output_name_chooses_the_format)
{
	save_sample();
	output_of("export", "-o", "run.folded");
	output_of("export", "-o", "run.html");
	output_of("export", "-o", "run.json");
	assert_contains(read_file("run.folded", NULL), "dgesv 1000\n");
	cr_assert(strstr(read_file("run.html", NULL), "<!DOCTYPE html>"));
	assert_contains(read_file("run.json", NULL), "traceEvents");
}

Test(export_options, mistakes_are_refused_before_anything_is_written)
{
	static const char *const cases[][3] = {
		{"--from", "5", "a time with a unit"},
		{"--to", "-1s", "a time with a unit"},
		{"--to", "nans", "a time with a unit"},
		{"--min-duration", "1e30h", "a time with a unit"},
		{"--to", "0", "later than --from"},
		{"--weight", "calls", "is for --format folded"},
		{"--redact", "trace.bin", "is for --format html"},
		{"--format", "csv", "chrome|folded|html"},
	};

	save_sample();
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_refused(analyze("export", "-o", "run.json", cases[i][0], cases[i][1]),
			       cases[i][2]);
	cr_assert(!file_exists("run.json"));
	assert_refused(analyze("export"), "needs --format");
	assert_refused(analyze("export", "--format", "html", "-o", "trace.bin"), "is an input");
}
