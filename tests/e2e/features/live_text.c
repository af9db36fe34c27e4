/* DIAGTRACE_LAYER, and where its text goes. */
#include "cuda/cuda_support.h"
#include "live_support.h"

#define TRACE "DIAGTRACE_LAYER=trace"
#define PROFILE "DIAGTRACE_LAYER=profile"
#define DOT(n) "ddot n=" #n " incx=1 incy=1\n"

Test(live_text, trace_is_indented_and_the_file_is_still_written)
{
	cr_assert_str_eq(
		controlled("nested=3 query", TRACE).err,
		"cblas_" DOT(3) "  " DOT(3) "dgetri n=1 lda=1 lwork=-1 (workspace query)\n");
	assert_calls(read_calls("trace.bin"), "cblas_ddot", "  ddot", "dgetri");
	cr_assert_str_eq(controlled("nested=3", "DIAGTRACE_LAYER=1", "DIAGTRACE_LEVELS=1").err,
			 "cblas_" DOT(3));
}

Test(live_text, each_layer_has_a_path_and_a_header)
{
	struct outcome outcome = controlled("dot=2", "DIAGTRACE_LAYER=7", "JOB=job",
					    "DIAGTRACE_LOG_PATH=%q{JOB}/%p.log",
					    "DIAGTRACE_LOG_TRACE_PATH=calls.log");

	cr_assert_str_eq(outcome.err, "");
	cr_assert_str_eq(read_file("calls.log", NULL), LIVE_HEADER DOT(2));
	const char *shared = read_file(formatted("job/%d.log", outcome.pid), NULL);
	cr_assert(strstr(shared, LIVE_HEADER "diag-bench ddot --n 2 --incx 1 --incy 1 ") == shared);
	cr_assert_str_eq(profile_rows(shared), "-\n1 ddot\n");
}

static void assert_same_bench_lines(const char *log, int count)
{
	const cJSON *traced = json_at(analyze_json("bench", "--levels", "9", "trace.bin"), "bench");
	const cJSON *logged = json_at(analyze_json("bench", "--levels", "9", log), "bench");
	cr_assert_eq(cJSON_GetArraySize(traced), count);
	cr_assert_eq(cJSON_GetArraySize(logged), count);
	for (const cJSON *line = traced->child; line; line = line->next) {
		const cJSON *twin = only_named(logged, json_string(line, "name"));
		assert_string(twin, "command", json_string(line, "command"));
		assert_number(twin, "calls", json_number(line, "calls"));
	}
}

Test(live_text, a_bench_log_reads_back)
{
	controlled("open=a nested=3 nested=3 query close", "DIAGTRACE_LAYER=bench",
		   "DIAGTRACE_LOG_BENCH_PATH=bench.log", "DIAGTRACE_LOG_PREFIX=tid,elapsed");

	assert_same_bench_lines("bench.log", 2);
	assert_contains(read_file("bench.log", NULL), "# calls=1 level=2\n");
}

Test(live_text, vendors_bench_lines_read_back_behind_a_prefix)
{
	const char *const *settings =
		LIST("DIAGTRACE_LAYER=bench", "DIAGTRACE_LOG_PREFIX=both", "DIAGTRACE_LOG_PATH=%p");
	struct outcome outcome = run_ok(COMMAND(.argv = steps("rocm-6/calls", "create=0 gemm=96"),
						.env = settings, .traced = true));
	assert_same_bench_lines(formatted("%d", outcome.pid), 1);

	outcome = run_ok(
		COMMAND(.argv = steps("miopen-calls", "deep"), .env = settings, .traced = true));
	assert_same_bench_lines(formatted("%d", outcome.pid), 1);
}

Test(live_text, gpu_calls_have_their_handles_and_kernels)
{
	struct command command = on_standins("steps", "start gemm=1", LIST("DIAGTRACE_LAYER=5"));
	command.traced = true;
	const char *text = run_ok(command).err;

	const cJSON *gemm = select_calls(read_calls("trace.bin"), "cublasDgemm");
	assert_contains(text, formatted("\ncublasDgemm handle=%s ", json_string(gemm, "0.handle")));
	assert_contains(profile_rows(text), "1 cublasDgemm\n1   cuLaunchKernel _ZN4blas4gemmEv\n");
}

Test(live_text, lines_of_threads_and_processes_are_whole)
{
	controlled("crowd", TRACE, "DIAGTRACE_LOG_PATH=log", "DIAGTRACE_LOG_PREFIX=both");

	const char *whole = "\\[tid [0-9]+] \\[ *\\+[0-9]+\\.[0-9]{3} ms] ddot n=7 incx=1 incy=1";
	struct outcome others = run(COMMAND(.argv = LIST("grep", "-nvxE", whole, "log")));
	cr_assert_str_eq(others.out, "1:" LIVE_HEADER);
	cr_assert_eq(count_occurrences(read_file("log", NULL), "\n"), 1 + 2 * 4 * 200);
}

Test(live_text, a_child_starts_its_own_profile)
{
	cr_assert_str_eq(profile_rows(controlled("dot=1 dot=1 child=1 dot=1", PROFILE).err),
			 "-\n1 cblas_ddot\n1   ddot\n-\n3 ddot\n");
}

Test(live_text, the_programs_locale_rounding_and_errno_are_its_own)
{
	require_system_file("/usr/share/i18n/locales/de_DE", "locales");
	run_ok(COMMAND(.argv = LIST("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")));
	struct outcome outcome = controlled("fussy_scale", TRACE, "LC_ALL=comma",
					    formatted("LOCPATH=%s", scratch_folder()));

	cr_assert_str_eq(outcome.out, ",");
	cr_assert_str_eq(outcome.err, "dscal n=0 da=0.1 incx=1\n");
}

Test(live_text, the_programs_heap_is_left_alone)
{
	struct outcome outcome = run_ok(COMMAND(.argv = steps("heap-counter", ""), .traced = true,
						.env = LIST("DIAGTRACE_LAYER=7")));

	cr_assert_str_eq(outcome.out, "0\n");
	cr_assert_eq(count_occurrences(outcome.err, "%  region:step "), 300);
}

Test(live_text, failed_writes_do_not_reach_the_program)
{
	static const char full[1 << 20];

	controlled("break_stderr dot=1", TRACE);
	write_file("log", full, sizeof full);
	assert_one_warning(controlled("limit_files=1048576 dot=1 dot=1", "DIAGTRACE_LAYER=7",
				      "DIAGTRACE_LOG_PATH=log"),
			   "File too large");
	assert_calls(read_calls("trace.bin"), "ddot x2");
}

Test(live_text, bad_values_get_one_warning)
{
	for (const char *const *setting =
		     LIST("DIAGTRACE_LAYER=8", "DIAGTRACE_LAYER=trace,benc",
			  "DIAGTRACE_LOG_PATH=%x", "DIAGTRACE_LOG_PREFIX=pid", "DIAGTRACE_START=no",
			  "DIAGTRACE_SIGNAL=SEGV", "DIAGTRACE_SIGNAL=9");
	     *setting; setting++)
		assert_one_warning(controlled("dot=1", *setting), *setting);
}
